// PTX ISA, surface instructions: suld.b and sust.b on surface objects. They are observed as loads and stores of the
// array, but not counted, since a GPU lays it out in tiles. Not modelled: sust.p, sured, suq.
#include <fmt/format.h>

#include <algorithm>

#include "sim/base/wording.hpp"
#include "sim/decode/function_builder.hpp"
#include "sim/isa/families.hpp"
#include "sim/isa/lane_mover.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"
#include "sim/isa/texture_object.hpp"
#include "sim/isa/unseen_access.hpp"
#include "sim/machine/memory_access.hpp"

namespace warpchalk {
namespace {

using ptx::Type;
using Shape = TextureDescriptor::Shape;

enum class Boundary : u8 { trap, clamp, zero };

struct SurfaceAccess {
    ObjectOperand surface;
    AccessKind kind = AccessKind::load;
    Boundary boundary = Boundary::trap;
    TransferCells cells;
    LaneMover mover;  // Its addresses are in no register.
};

// One lane's access to one surface.
class SurfaceLane {
public:
    SurfaceLane(const Op& op, Registers registers, u32 lane, const TextureDescriptor& surface, Execution& execution)
        : op_(op),
          access_(op.data_as<SurfaceAccess>()),
          lane_(lane),
          surface_(surface),
          execution_(execution),
          width_(access_.cells.width()),
          row_bytes_(s64{surface.width} * surface.texel_bytes()),
          last_{(row_bytes_ & -width_) - width_, s64{surface.height} - 1, surface.last_slice} {
        for (u32 axis = 0; axis < place_.size(); ++axis)
            place_[axis] = read_lane<s32>(registers, access_.surface.place[axis], lane);
        // A GPU takes 16 bits of the layer.
        if (access_.surface.shape != Shape::volume) place_[2] = read_lane<u16>(registers, access_.surface.layer, lane);
    }

    // Empty if it reads zeros or writes nothing.
    std::optional<Address> address() const {
        u32 outside = 0;
        while (outside < place_.size() && place_[outside] >= 0 && place_[outside] <= last_[outside]) ++outside;
        const bool is_inside = outside == place_.size();
        if (!is_inside && access_.boundary == Boundary::trap) {
            report_outside(outside);
            return std::nullopt;
        }
        if ((place_[0] & (width_ - 1)) != 0) {
            report_misaligned();
            return std::nullopt;
        }
        if (!is_inside && (access_.boundary == Boundary::zero || last_[0] < 0 || last_[1] < 0)) return std::nullopt;
        const auto clamped = [&](u32 axis) { return static_cast<u64>(std::clamp<s64>(place_[axis], 0, last_[axis])); };
        return surface_.row_address(clamped(1), clamped(2)) + clamped(0);
    }

private:
    std::string_view slice_noun() const {
        return surface_.shape == Shape::volume ? "slice" : surface_.is_cube() ? "face" : "layer";
    }

    // "writes the surface over image at x = 20, y = 1"
    std::string action() const {
        const Shape shape = access_.surface.shape;
        std::string text = fmt::format("{} {} at x = {}", access_.kind == AccessKind::load ? "reads" : "writes",
                                       object_title(op_, surface_, execution_), place_[0]);
        if (shape != Shape::line && shape != Shape::lines) text += fmt::format(", y = {}", place_[1]);
        if (shape == Shape::volume) text += fmt::format(", z = {}", place_[2]);
        if (shape == Shape::lines || shape == Shape::planes) text += fmt::format(" of {} {}", slice_noun(), place_[2]);
        return text;
    }

    void report_outside(u32 axis) const {
        const std::string size =
            axis == 0 ? fmt::format("a row has {}, for {}", counted(static_cast<u64>(row_bytes_), "byte"),
                                    counted(surface_.width, "element"))
                      : "it has " + counted(static_cast<u64>(last_[axis] + 1), axis == 1 ? "row" : slice_noun());
        execution_.effects().illegal_address = true;
        report_texel_misuse(op_, surface_,
                            {FindingKind::out_of_bounds, lane_, fmt::format("{}, but {}.", action(), size),
                             "Have threads beyond an edge skip the access, as with `if (x < width && y < height)`. To "
                             "let them pass, end the call with cudaBoundaryModeClamp or cudaBoundaryModeZero."},
                            execution_);
    }

    void report_misaligned() const {
        execution_.effects().misaligned_address = true;
        report_texel_misuse(
            op_, surface_,
            {FindingKind::misaligned, lane_,
             fmt::format("{}, but for an access of {} bytes x must be a multiple of {}.", action(), width_, width_),
             "A surface's x counts bytes, unlike a texture's. Multiply the column by the size of an element."},
            execution_);
    }

    const Op& op_;
    const SurfaceAccess& access_;
    u32 lane_;
    const TextureDescriptor& surface_;
    Execution& execution_;
    s64 width_;
    s64 row_bytes_;
    std::array<s64, 3> last_;  // The byte in a row, the row, and the slice.
    std::array<s64, 3> place_{};
};

using LaneAddresses = std::array<Address, max_lanes>;

// Gives the lanes that reach memory.
LaneMask place_lanes(const Op& op, Registers registers, LaneMask lanes, const TextureDescriptor& surface,
                     LaneAddresses& addresses, Execution& execution) {
    const auto& access = op.data_as<SurfaceAccess>();
    const u32 width = access.cells.width();
    std::optional<Region> array = execution.memory().region_holding(surface.texels, 1);
    for (const u32 lane : Lanes{lanes}) {
        const std::optional<Address> address = SurfaceLane(op, registers, lane, surface, execution).address();
        if (!address) lanes &= ~lane_bit(lane);
        if (address && array && !array->holds(*address, width)) array.reset();
        addresses[lane] = address.value_or(0);
    }
    const auto tell_all = [&](const auto& tell) {
        for (const u32 lane : Lanes{lanes}) tell(lane, addresses[lane], width);
    };
    if (array) {
        tell_uncounted_in(op, {&*array, 1}, access.kind, tell_all, execution);
    } else {
        for (const u32 lane : Lanes{lanes}) tell_uncounted(op, {access.kind, lane, addresses[lane], width}, execution);
    }
    return lanes;
}

void access_surface(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& access = op.data_as<SurfaceAccess>();
    const Uncounted uncounted(op, execution);
    alignas(64) LaneAddresses addresses;
    LaneMask placed = 0;
    const auto place = [&](LaneMask lanes, std::span<const TextureDescriptor> levels) {
        if (!levels.empty()) placed |= place_lanes(op, registers, lanes, levels.front(), addresses, execution);
    };
    for_each_object(op, access.surface, registers, active, execution, place);

    LaneValues values;
    if (placed != active) values = {};
    if (access.kind == AccessKind::store) access.cells.pack(registers, placed, values.data());
    access.mover.move(op, Registers(reinterpret_cast<std::byte*>(addresses.data())), placed, values.data(), execution);
    if (access.kind == AccessKind::load) access.cells.unpack(registers, active, values.data());
}

// suld.b.geom{.cop}{.vec}.type.mode {cells}, [handle, {coordinates}];  sust has its operands the other way round.
template <AccessKind kind>
void decode_surface_access(Decoder& decoder) {
    constexpr bool loads = kind == AccessKind::load;
    constexpr u32 widest = 16;
    if (!decoder.take("b")) decoder.refuse("only unformatted accesses to surfaces are modelled");
    decoder.expect_operands(2);
    decoder.take_one_of({"ca", "cg", "cs", "cv", "wb", "wt"});
    const std::optional<u32> vector = decoder.take_one_of({"v2", "v4"});
    const Type type = take_type_among(decoder, {Type::b8, Type::b16, Type::b32, Type::b64});
    SurfaceAccess access{
        .surface = decode_object_operand(decoder, loads ? 1 : 0, TextureDescriptor::surface_signature, Type::s32),
        .kind = kind,
        .boundary = static_cast<Boundary>(decoder.take_one_of({"trap", "clamp", "zero"}).value_or(0)),
        .cells = {.element_bytes = ptx::size_of(type), .count = vector ? 2U << *vector : 1U}};

    const ptx::Operand& data = decoder.operand(loads ? 0 : 1);
    const std::span<const ptx::Operand> cells =
        data.kind == ptx::Operand::Kind::vector ? std::span{data.elements} : std::span{&data, 1};
    if (cells.size() != access.cells.count || access.cells.width() > widest)
        decoder.refuse("it has the wrong number of elements");
    for (std::size_t index = 0; const ptx::Operand& cell : cells)
        access.cells.slots[index++] = {loads ? decoder.destination(cell, type) : decoder.source(cell, type),
                                       type == Type::b64};

    // The array's address is in no operand, so the analyses take it that this may reach any global memory.
    decoder.builder().reading({access.surface.handle, nullptr, Type::u64, OperandRole::control, kind, Space::global});
    decoder.desc().kind = OpKind::access;
    decoder.desc().unit = ExecutionUnit::texture;
    access.mover = LaneMover::of(decoder, {.wide = true, .kind = kind}, access.cells.width());
    decoder.emit(access_surface).data = decoder.keep(access);
}

}  // namespace

void define_surface(InstructionSet& isa) {
    isa.add("suld", decode_surface_access<AccessKind::load>);
    isa.add("sust", decode_surface_access<AccessKind::store>);
}

}  // namespace warpchalk
