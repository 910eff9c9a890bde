// PTX ISA, warp-level matrix instructions: wmma, mma.sync, ldmatrix and stmatrix, on f16, bf16, tf32, f64 and bytes. A
// fragment moves a register at a time, so its counts are not those of the hardware's wider loads.
// Not modelled: matrices of bits, nibbles and 8-bit floats, sparse mma, movmatrix, wgmma.
#include "sim/isa/matrix.hpp"

#include <algorithm>
#include <cstring>

#include "sim/isa/families.hpp"
#include "sim/isa/lane_copy.hpp"
#include "sim/isa/matrix_rules.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

struct MatrixShape {
    u32 m;
    u32 n;
    u32 k;
};

// What part of a warp gets is undefined. Here it is 0.
void multiply_matrices(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& product = op.data_as<MatrixProduct>();
    if (check_whole_warp(op, active, execution)) return product.compute(registers);
    for (u32 element = 0; element < product.d.elements(); ++element)
        for (const u32 lane : Lanes{active}) product.d.write(registers, lane, element, 0);
}

// Otherwise each request would wait for its own lines in turn.
void prefetch_lines(const std::byte* first, u32 count, u64 stride) {
    for (u32 line = 1; line < count; ++line)
        __builtin_prefetch(reinterpret_cast<const void*>(
            static_cast<std::uintptr_t>(reinterpret_cast<std::uintptr_t>(first) + line * stride)));
}

// For a whole warp that names one matrix. Gives the first element that is left to the general way.
template <class Piece>
u32 transfer_pieces(const Op& op, Registers registers, Address origin, u32 stride, Execution& execution) {
    using Cell = std::conditional_t<sizeof(Piece) == sizeof(u64), u64, u32>;
    const auto& transfer = op.data_as<MatrixTransfer>();
    const MatrixFragment& fragment = transfer.fragment;
    const u32 bytes = fragment.element_bytes();
    const u32 together = sizeof(Piece) / bytes;
    const u32 elements = fragment.elements();
    const bool loads = transfer.address.kind == AccessKind::load;
    alignas(64) std::array<Address, matrix_lanes> starts;
    const u64 line_bytes = bytes * transfer.index_of(transfer.to_next_line, stride);
    const u64 run_bytes = bytes * transfer.index_of(transfer.to_next_lane, stride);
#pragma GCC unroll 32
    for (u32 lane = 0; lane < matrix_lanes; ++lane)
        starts[lane] = origin + lane / 4 * line_bytes + lane % 4 * run_bytes;

    Transfer access = transfer.mover.transfer;
    u32 first = 0;
    for (; first < elements; first += together) {
        access.address.offset = bytes * transfer.index_of(transfer.of_elements[first], stride);
        std::byte* const cells =
            registers.cells<std::byte>(fragment.slots[first * bytes / sizeof(Cell)]) + first * bytes % sizeof(Cell);
        std::array<Piece, matrix_lanes> pieces;
        if (!loads)
            for (u32 lane = 0; lane < matrix_lanes; ++lane)
                std::memcpy(&pieces[lane], cells + lane * sizeof(Cell), sizeof(Piece));
        const auto [pattern, memory] =
            transfer.mover.admit(op, access, starts.data(), first_lanes(matrix_lanes),
                                 loads ? nullptr : std::as_bytes(std::span{pieces}).data(), execution);
        if (memory == nullptr) break;
        if (first == 0)
            prefetch_lines(memory, transfer.by_columns ? fragment.columns : fragment.rows, u64{stride} * bytes);
        const s64* const offsets = pattern->offsets.data();
        if (!loads) {
            for (u32 lane = 0; lane < matrix_lanes; ++lane)
                std::memcpy(memory + offsets[lane], &pieces[lane], sizeof(Piece));
            continue;
        }
#pragma GCC unroll 32
        for (u32 lane = 0; lane < matrix_lanes; ++lane)
            std::memcpy(cells + lane * sizeof(Cell), memory + offsets[lane], sizeof(Piece));
    }
    const std::size_t distinct = elements * bytes / sizeof(Cell);
    for (std::size_t copy = distinct; loads && copy < fragment.slots.size(); ++copy)
        std::memmove(registers.cells<Cell>(fragment.slots[copy]),
                     registers.cells<Cell>(fragment.slots[copy - distinct]), matrix_lanes * sizeof(Cell));
    return first;
}

// Slot 0 has the stride, in elements.
void transfer_matrix(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& transfer = op.data_as<MatrixTransfer>();
    const MatrixFragment& fragment = transfer.fragment;
    const MemoryOperand& address = transfer.address;
    const AccessKind kind = address.kind;
    const u32 bytes = fragment.element_bytes();
    std::array<u32, matrix_lanes> strides;
    std::memcpy(strides.data(), registers.cells<u32>(op.slots[0]), sizeof strides);
    const bool is_legal = check_whole_warp(op, active, execution) &&
                          check_matrix_place(op, address, bytes, registers, strides, execution);
    const u32 together = is_legal ? transfer.together() : 1;
    const Address origin = address.address(registers, 0);
    constexpr std::array by_width{transfer_pieces<u8>, transfer_pieces<u16>, transfer_pieces<u32>,
                                  transfer_pieces<u64>};
    const u32 done =
        is_legal ? by_width[std::countr_zero(bytes * together)](op, registers, origin, strides[0], execution) : 0;
    if (done == fragment.elements()) return;

    Request origins = address.request(bytes * together, registers, active);
    // The fragment may have taken the address's register.
    if (is_legal) origins.addresses.fill(origin);
    for (u32 first = done; first < fragment.elements(); first += together) {
        Request request = origins;
        for (const u32 lane : Lanes{active})
            request.addresses[lane] += bytes * transfer.index_of(fragment.place(lane, first), strides[lane]);
        LaneValues values;
        if (kind == AccessKind::load) load_lanes(op, request, {}, values.data(), execution);
        for (u32 index = 0; index < matrix_lanes * together; ++index) {
            if (!has_lane(active, index / together)) continue;
            u64 bits = fragment.read(registers, index / together, first + index % together);
            if (kind == AccessKind::store) std::memcpy(&values[index * bytes], &bits, bytes);
            std::memcpy(&bits, &values[index * bytes], bytes);
            if (kind == AccessKind::load) fragment.write(registers, index / together, first + index % together, bits);
        }
        if (kind == AccessKind::store) store_lanes(op, request, {}, values.data(), execution);
    }
}

// Line after line, a tile of 8 x 8 is also the cells of its register.
using Tile = std::array<u32, matrix_lanes>;

Tile transposed(const Tile& tile) {
    Tile result;
    for (u32 line = 0; line < 8; line += 2) {
        for (u32 pair = 0; pair < 4; ++pair) {
            const u32 upper = tile[4 * line + pair];
            const u32 lower = tile[4 * line + 4 + pair];
            result[8 * pair + line / 2] = (upper & 0xffff) | lower << 16;
            result[8 * pair + 4 + line / 2] = upper >> 16 | (lower & 0xffff'0000);
        }
    }
    return result;
}

// Each of the first lanes has the address of one line of eight elements.
void transfer_tiles(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    check_whole_warp(op, active, execution);
    const auto& transfer = op.data_as<MatrixTransfer>();
    const auto tiles = static_cast<u32>(transfer.fragment.slots.size());
    const bool loads = transfer.address.kind == AccessKind::load;
    std::array<Tile, 4> lines;
    // A lane that is absent leaves zeros.
    if (active != first_lanes(matrix_lanes)) lines = {};
    const auto move_lines = [&] {
        transfer.mover.move(op, registers, active & first_lanes(8 * tiles),
                            std::as_writable_bytes(std::span{lines}).data(), execution);
    };

    if (loads) move_lines();
    for (u32 tile = 0; tile < tiles; ++tile) {
        u32* const cells = registers.cells<u32>(transfer.fragment.slots[tile]);
        if (!loads) copy_lanes(lines[tile].data(), cells, active);
        if (transfer.by_columns) lines[tile] = transposed(lines[tile]);
        if (loads) copy_lanes(cells, lines[tile].data(), active);
    }
    if (!loads) move_lines();
}

void take_matrix_prefix(Decoder& decoder) {
    if (!decoder.machine().runs_warp_intrinsics) decoder.refuse("only the h100 machine has tensor cores");
    decoder.describe(Operation::opaque);
    decoder.desc().is_matrix = true;
    decoder.take("sync");
    decoder.take("aligned");
}

MatrixShape take_matrix_shape(Decoder& decoder) {
    constexpr std::array<MatrixShape, 10> shapes{{{16, 16, 16},
                                                  {32, 8, 16},
                                                  {8, 32, 16},
                                                  {16, 16, 8},
                                                  {16, 8, 16},
                                                  {16, 8, 8},
                                                  {16, 8, 4},
                                                  {16, 8, 32},
                                                  {8, 8, 16},
                                                  {8, 8, 4}}};
    const auto place = decoder.take_one_of({"m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8", "m16n8k16", "m16n8k8",
                                            "m16n8k4", "m16n8k32", "m8n8k16", "m8n8k4"});
    if (!place) decoder.refuse("its shape is not modelled");
    return shapes[*place];
}

Type take_matrix_type(Decoder& decoder) {
    return take_type_among(decoder,
                           {Type::f16, Type::bf16, Type::tf32, Type::f32, Type::f64, Type::s8, Type::u8, Type::s32});
}

void take_fragment_slots(Decoder& decoder, const ptx::Operand& operand, bool written, MatrixFragment& fragment) {
    const auto parts =
        operand.kind == ptx::Operand::Kind::vector ? std::span{operand.elements} : std::span{&operand, 1};
    const u32 bytes = fragment.elements() * fragment.element_bytes();
    const u32 each = fragment.register_bytes();
    const Type held = each == 8 ? Type::b64 : Type::b32;
    if (parts.empty() || bytes < each || each * parts.size() % bytes != 0)
        decoder.refuse("a fragment has the wrong number of registers");
    for (const ptx::Operand& part : parts)
        fragment.slots.push_back(written ? decoder.destination(part, held) : decoder.source(part, held));
}

MatrixFragment decode_fragment(Decoder& decoder, std::size_t operand, MatrixRole role, MatrixShape shape, Type type,
                               bool written) {
    const bool is_sum = role >= MatrixRole::c;
    MatrixFragment fragment{.type = type,
                            .rows = role == MatrixRole::b ? shape.k : shape.m,
                            .columns = role == MatrixRole::a ? shape.k : shape.n,
                            .run = is_sum ? 2 : std::max(4 / ptx::size_of(type), 1U),
                            // The hardware computes a product of 8 rows as its transpose.
                            .lines_are_columns = role == MatrixRole::b || (is_sum && shape.n == 32),
                            .tiles_follow_lines = role == MatrixRole::b && shape.n == 16};
    const bool serves_both = type == Type::f16 || type == Type::f64;
    if (is_sum != (type == Type::f32 || type == Type::s32) && !serves_both)
        decoder.refuse("it is not modelled for this type");
    if (!is_sum && shape.k < 4 * fragment.run) decoder.refuse("its shape is not modelled");
    take_fragment_slots(decoder, decoder.operand(operand), written, fragment);
    return fragment;
}

// mma.sync.aligned.shape.row.col.dtype.atype.btype.ctype d, a, b, c. For f16 inputs, wmma.mma leaves out their types.
void decode_matrix_product(Decoder& decoder) {
    take_matrix_prefix(decoder);
    decoder.desc().unit = ExecutionUnit::tensor;
    decoder.desc().approximate = true;
    const MatrixShape shape = take_matrix_shape(decoder);
    // A fragment is laid out alike whichever way it was loaded.
    for (int input = 0; input < 2; ++input) decoder.take_one_of({"row", "col"});
    decoder.take("rn");
    const auto names_type = [](const std::string& modifier) { return ptx::parse_type(modifier).has_value(); };
    const bool names_inputs = std::ranges::count_if(decoder.instruction().modifiers, names_type) == 4;
    const auto take_input_type = [&] { return names_inputs ? take_matrix_type(decoder) : Type::f16; };
    MatrixProduct product{
        decode_fragment(decoder, 0, MatrixRole::d, shape, take_matrix_type(decoder), true),
        decode_fragment(decoder, 1, MatrixRole::a, shape, take_input_type(), false),
        decode_fragment(decoder, 2, MatrixRole::b, shape, take_input_type(), false),
        decode_fragment(decoder, 3, MatrixRole::c, shape, take_matrix_type(decoder), false),
        decoder.take("satfinite"),
    };
    product.plan();
    decoder.emit(multiply_matrices).data = decoder.keep(std::move(product));
}

// wmma.load.{a,b,c}.sync.aligned.layout.shape{.space}.type r, [p]{, stride};  wmma.store.d... [p], r{, stride}
void decode_wmma(Decoder& decoder) {
    if (decoder.take("mma")) return decode_matrix_product(decoder);
    take_matrix_prefix(decoder);
    const bool loads = decoder.take_one_of({"load", "store"}) == 0U;
    const auto role = static_cast<MatrixRole>(decoder.take_one_of({"a", "b", "c", "d"}).value_or(0));
    const MatrixShape shape = take_matrix_shape(decoder);
    MatrixTransfer transfer{decode_fragment(decoder, loads ? 0 : 1, role, shape, take_matrix_type(decoder), loads),
                            decode_memory_operand(decoder, loads ? 1 : 0, loads ? AccessKind::load : AccessKind::store,
                                                  take_space(decoder)),
                            decoder.take_one_of({"row", "col"}) == 1U, role};
    const Slot stride =
        decoder.operand_count() > 2
            ? decoder.source(decoder.operand(2), Type::u32)
            : decoder.constant(transfer.by_columns ? transfer.fragment.rows : transfer.fragment.columns, Type::u32);
    const MatrixFragment& fragment = transfer.fragment;
    transfer.mover = LaneMover::of(decoder, {.wide = true, .kind = transfer.address.kind},
                                   fragment.element_bytes() * transfer.together());
    transfer.to_next_lane = fragment.place(1, 0);
    transfer.to_next_line = fragment.place(4, 0);
    for (u32 element = 0; element < fragment.elements(); ++element)
        transfer.of_elements.push_back(fragment.place(0, element));
    decoder.emit(transfer_matrix, {stride}).data = decoder.keep(transfer);
}

// ldmatrix.sync.aligned.m8n8.{x1,x2,x4}{.trans}{.shared}.b16 r, [p];  stmatrix... [p], r
template <AccessKind kind>
void decode_tile_transfer(Decoder& decoder) {
    constexpr bool loads = kind == AccessKind::load;
    take_matrix_prefix(decoder);
    decoder.take("m8n8");
    decoder.take("b16");
    const u32 tiles = 1U << decoder.take_one_of({"x1", "x2", "x4"}).value_or(0);
    MatrixTransfer transfer{{.rows = 8 * tiles, .columns = 8},
                            decode_memory_operand(decoder, loads ? 1 : 0, kind, take_space(decoder))};
    take_fragment_slots(decoder, decoder.operand(loads ? 0 : 1), loads, transfer.fragment);
    if (transfer.fragment.slots.size() != tiles) decoder.refuse("it needs one register for each tile");
    transfer.mover = LaneMover::of(decoder, transfer.address, 8 * sizeof(u16));
    transfer.by_columns = decoder.take("trans");
    decoder.emit(transfer_tiles).data = decoder.keep(transfer);
}

}  // namespace

MatrixFragment::Place MatrixTransfer::place(u32 lane, u32 element) const {
    if (role) return fragment.place(lane, element);
    const u32 top = element / 2 * 8;
    const u32 along = 2 * (lane % 4) + element % 2;
    return by_columns ? MatrixFragment::Place{top + along, lane / 4} : MatrixFragment::Place{top + lane / 4, along};
}

const MatrixProduct* matrix_product(const Kernel& kernel, Pc pc) {
    const OpInfo& info = kernel.info[pc];
    const bool is_one = info.is_matrix && info.unit == ExecutionUnit::tensor;
    return is_one ? &kernel.ops[pc].data_as<MatrixProduct>() : nullptr;
}

const MatrixTransfer* matrix_transfer(const Kernel& kernel, Pc pc) {
    const OpInfo& info = kernel.info[pc];
    return info.is_matrix && info.kind == OpKind::access ? &kernel.ops[pc].data_as<MatrixTransfer>() : nullptr;
}

void define_matrix(InstructionSet& isa) {
    isa.add("wmma", decode_wmma);
    isa.add("mma", decode_matrix_product);
    isa.add("ldmatrix", decode_tile_transfer<AccessKind::load>);
    isa.add("stmatrix", decode_tile_transfer<AccessKind::store>);
}

}  // namespace warpchalk
