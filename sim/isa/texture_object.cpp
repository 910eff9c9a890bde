#include "sim/isa/texture_object.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "sim/isa/vector/exchange.hpp"

namespace warpchalk {
namespace {

using Shape = TextureDescriptor::Shape;

struct ShapeFacts {
    u32 coordinates;
    bool has_layers;
    std::string_view adjective;
    std::string_view suffix;  // Of CUDA's functions.
};

const ShapeFacts& facts_of(Shape shape) {
    static constexpr std::array<ShapeFacts, 7> facts{{{2, false, "2D", "2D"},
                                                      {1, false, "1D", "1D"},
                                                      {3, false, "3D", "3D"},
                                                      {1, true, "layered 1D", "1DLayered"},
                                                      {2, true, "layered 2D", "2DLayered"},
                                                      {3, false, "a cube", "Cubemap"},
                                                      {3, true, "a layered cube", "CubemapLayered"}}};
    return facts.at(static_cast<std::size_t>(shape));
}

bool is_surface(u32 signature) {
    return signature == TextureDescriptor::surface_signature;
}

std::string_view object_noun(u32 signature) {
    return is_surface(signature) ? "surface" : "texture";
}

// Whether the runtime could have written this.
bool is_valid_object(const TextureDescriptor& object) {
    const auto is_size = [](u8 size) { return size == 1 || size == 2 || size == 4; };
    return (is_surface(object.signature) || object.signature == TextureDescriptor::texture_signature) &&
           is_size(object.channel_bytes) && is_size(object.channel_count) && object.shape <= Shape::cubes &&
           object.lowest_level <= object.highest_level &&
           (object.is_buffer != 0 || (object.width != 0 && object.height != 0));
}

// An H100 lets some shapes stand in for others. Otherwise it reads zeros, and writes nothing.
bool shape_serves(const TextureDescriptor& object, Shape asked) {
    const auto family = [&](Shape shape) {
        const bool surface = is_surface(object.signature);
        if (shape == Shape::volume) return shape;
        if (shape == Shape::lines || (surface && shape == Shape::line)) return Shape::lines;
        return !surface && (shape == Shape::cube || shape == Shape::cubes) ? Shape::cubes : Shape::planes;
    };
    const bool is_first_slice = is_surface(object.signature) && object.shape == Shape::volume && asked == Shape::plane;
    return is_first_slice || family(object.shape) == family(asked);
}

void tell_misuse(const Op& op, const Misuse& misuse, Execution& execution) {
    const WarpView view = execution.view(op);
    execution.notify(Observer::faults, [&](Observer& observer) { observer.on_misuse(view, misuse); });
}

void report_other_shape(const Op& op, u32 lane, const TextureDescriptor& object, Shape asked, Execution& execution) {
    const bool surface = is_surface(object.signature);
    const ShapeFacts& made = facts_of(object.shape);
    const std::string cure = object.is_buffer != 0 ? "tex1Dfetch"
                             : surface             ? fmt::format("surf{0}read and surf{0}write", made.suffix)
                                                   : fmt::format("tex{}", made.suffix);
    report_texel_misuse(
        op, object,
        {FindingKind::bad_call, lane,
         fmt::format("uses {} as if it were {}, but it is {}. A GPU reads zeros{}.",
                     object_title(op, object, execution), facts_of(asked).adjective, made.adjective,
                     surface ? " and writes nothing" : ""),
         fmt::format("Use {}, or change the extent and the flags with which the array is allocated.", cure)},
        execution);
}

// Most objects have one level, and need no allocation.
struct LevelRoom {
    TextureDescriptor only;
    std::vector<TextureDescriptor> several;
};

std::span<const TextureDescriptor> read_levels(Address handle, LevelRoom& room, Execution& execution) {
    const auto read = [&](std::span<TextureDescriptor> levels) {
        execution.note_unseen_read(handle, levels.size_bytes());
        const bool is_valid = execution.memory().read(handle, std::as_writable_bytes(levels)) &&
                              std::ranges::all_of(levels, is_valid_object);
        return is_valid ? levels : std::span<TextureDescriptor>{};
    };
    const std::span<TextureDescriptor> first = read({&room.only, 1});
    if (first.empty() || room.only.level_count() == 1) return first;
    room.several.resize(room.only.level_count());
    return read(room.several);
}

std::span<const TextureDescriptor> usable_levels(const Op& op, const ObjectOperand& operand, u32 lane,
                                                 std::span<const TextureDescriptor> levels, Execution& execution) {
    const std::string_view noun = object_noun(operand.signature);
    if (levels.empty()) {
        execution.effects().illegal_address = true;
        tell_misuse(op,
                    {FindingKind::use_after_free, lane,
                     fmt::format("{} a {} object that was destroyed, or never created.",
                                 is_surface(operand.signature) ? "used" : "read", noun)},
                    execution);
    } else if (levels.front().signature != operand.signature) {
        report_texel_misuse(
            op, levels.front(),
            {FindingKind::bad_call, lane,
             fmt::format("uses {} as if it were a {}.", object_title(op, levels.front(), execution), noun),
             "Both kinds of handle are plain numbers, so the compiler lets them be swapped. One array may have a "
             "texture object and a surface object."},
            execution);
    } else if (!shape_serves(levels.front(), operand.shape)) {
        report_other_shape(op, lane, levels.front(), operand.shape, execution);
    } else {
        return levels;
    }
    return {};
}

std::optional<Region> texel_region(const Op& op, const TextureDescriptor& object, Execution& execution) {
    const std::optional<Region> region = execution.view(op).region_near(object.texels);
    return region && region->space == Space::global && region->holds(object.texels, 1) ? region : std::nullopt;
}

}  // namespace

ObjectOperand decode_object_operand(Decoder& decoder, std::size_t index, u32 signature, ptx::Type coordinate) {
    const std::optional<u32> geometry = decoder.take_one_of({"2d", "1d", "3d", "a1d", "a2d", "cube", "acube"});
    if (!geometry) decoder.refuse("its geometry is not modelled");
    ObjectOperand operand{signature, static_cast<Shape>(*geometry)};
    const ShapeFacts& facts = facts_of(operand.shape);
    const u32 first = facts.has_layers ? 1 : 0;
    const std::vector<ptx::Operand>& parts = decoder.operand(index).elements;
    if (parts.size() != 2 || parts[1].elements.size() < first + facts.coordinates)
        decoder.refuse("it needs the handle of an object and coordinates, and no separate sampler");

    // A texture's result is made from its coordinates, but a surface's only choose.
    const OperandRole role = is_surface(signature) ? OperandRole::control : OperandRole::value;
    const std::vector<ptx::Operand>& numbers = parts[1].elements;
    operand.handle = decoder.source(parts[0], ptx::Type::u64, OperandRole::control);
    operand.layer = facts.has_layers ? decoder.source(numbers[0], ptx::Type::u32, OperandRole::control)
                                     : decoder.constant(0, ptx::Type::u32);
    for (u32 axis = 0; axis < operand.place.size(); ++axis)
        operand.place[axis] = axis < facts.coordinates ? decoder.source(numbers[first + axis], coordinate, role)
                                                       : decoder.constant(0, coordinate);
    return operand;
}

void for_each_object(const Op& op, const ObjectOperand& operand, Registers registers, LaneMask active,
                     Execution& execution,
                     FunctionRef<void(LaneMask lanes, std::span<const TextureDescriptor> levels)> visit) {
    const u64* const handles = registers.cells<u64>(operand.handle);
    while (active != 0) {
        const u32 lane = lowest_lane(active);
        LevelRoom room;
        const auto levels = usable_levels(op, operand, lane, read_levels(handles[lane], room, execution), execution);
        // Each lane's mistake is reported.
        const LaneMask lanes =
            levels.empty() ? lane_bit(lane) : vectorized::lanes_holding(handles, handles[lane], active);
        visit(lanes, levels);
        active &= ~lanes;
    }
}

void report_texel_misuse(const Op& op, const TextureDescriptor& object, Misuse misuse, Execution& execution) {
    misuse.array = texel_region(op, object, execution);
    tell_misuse(op, misuse, execution);
}

std::string object_title(const Op& op, const TextureDescriptor& object, Execution& execution) {
    const std::optional<Region> region = texel_region(op, object, execution);
    const std::string name = region ? execution.view(op).allocation(region->id).name : "";
    const std::string_view noun = object_noun(object.signature);
    return name.empty() ? fmt::format("a {}", noun) : fmt::format("the {} over {}", noun, name);
}

}  // namespace warpchalk
