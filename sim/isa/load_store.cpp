// PTX ISA, data movement: ld, ldu, st, cvta, isspacep, prefetch. There are no caches, so their hints are ignored.
#include <algorithm>
#include <cstring>

#include "sim/decode/function_builder.hpp"
#include "sim/isa/families.hpp"
#include "sim/isa/memory/transfer.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/vector/handlers.hpp"
#include "sim/machine/flow.hpp"
#include "sim/machine/regions.hpp"

namespace warpchalk {
namespace {

TransferCells decode_transfer_cells(Decoder& decoder, const ptx::Operand& operand, AccessKind kind) {
    const std::optional<u32> vector = decoder.take_one_of({"v2", "v4", "v8"});
    const ptx::Type type = decoder.take_type();
    TransferCells cells{
        .element_bytes = ptx::size_of(type), .count = vector ? 2U << *vector : 1, .sign_extends = ptx::is_signed(type)};
    const std::span<const ptx::Operand> elements =
        operand.kind == ptx::Operand::Kind::vector ? std::span(operand.elements) : std::span(&operand, 1);
    if (elements.size() != cells.count || cells.width() > max_access_width)
        decoder.refuse("its vector has the wrong length");
    for (u32 i = 0; i < cells.count; ++i)
        cells.slots[i] = kind == AccessKind::load ? decoder.sized_destination(elements[i], type)
                                                  : decoder.sized_source(elements[i], type);
    return cells;
}

// A parameter that is passed by name never touches memory.
struct ParamTransfer {
    TransferCells cells;
    u32 skip = 0;  // Bytes of the first word.
    std::vector<Slot> words;
};

void load_param(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    const auto& transfer = op.data_as<ParamTransfer>();
    const u32 width = transfer.cells.width();
    LaneValues values;
    for (const u32 lane : Lanes{active}) {
        std::array<u32, max_access_width / 4 + 1> words{};
        for (std::size_t i = 0; i < transfer.words.size(); ++i)
            words[i] = registers.cells<u32>(transfer.words[i])[lane];
        std::memcpy(values.data() + lane * width, std::as_bytes(std::span(words)).data() + transfer.skip, width);
    }
    transfer.cells.unpack(registers, active, values.data());
}

void store_param(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    const auto& transfer = op.data_as<ParamTransfer>();
    const u32 width = transfer.cells.width();
    LaneValues values;
    transfer.cells.pack(registers, active, values.data());
    for (const u32 lane : Lanes{active}) {
        std::array<u32, max_access_width / 4 + 1> words{};
        for (std::size_t i = 0; i < transfer.words.size(); ++i)
            words[i] = registers.cells<u32>(transfer.words[i])[lane];
        std::memcpy(std::as_writable_bytes(std::span(words)).data() + transfer.skip, values.data() + lane * width,
                    width);
        for (std::size_t i = 0; i < transfer.words.size(); ++i)
            registers.cells<u32>(transfer.words[i])[lane] = words[i];
    }
}

Handler cell_move(bool wide) {
    return vectorized::integer(Operation::move, wide ? ptx::Type::b64 : ptx::Type::b32);
}

// Whole words need no unpacking.
bool emit_whole_param(Decoder& decoder, const ParamTransfer& transfer, AccessKind kind) {
    const SizedSlot cell = transfer.cells.slots[0];
    if (transfer.cells.count != 1 || transfer.skip != 0 || transfer.cells.width() != (cell.wide ? 8 : 4)) return false;
    const std::vector<Slot>& words = transfer.words;
    if (cell.wide && kind == AccessKind::load) {
        decoder.emit(vectorized::integer(Operation::pack, ptx::Type::b64), {cell.slot, words[0], words[1]});
    } else if (cell.wide) {
        decoder.emit(vectorized::integer(Operation::unpack, ptx::Type::b64), {words[0], words[1], cell.slot});
    } else if (kind == AccessKind::load) {
        decoder.emit(cell_move(false), {cell.slot, words[0]});
    } else {
        decoder.emit(cell_move(false), {words[0], cell.slot});
    }
    return true;
}

Slot argument_slot(FunctionBuilder& builder, const ptx::Operand& address, u64 offset, u8 cell_bytes) {
    const auto size = static_cast<u8>(std::min<u64>(cell_bytes, builder.kernel().parameter_bytes - offset));
    const Preset argument{.kind = Preset::Kind::argument, .cell_bytes = cell_bytes, .size = size, .value = offset};
    return builder.reading({builder.frame().of_preset(argument), &address});
}

void decode_param_transfer(Decoder& decoder, const ptx::Operand& address, const TransferCells& cells, AccessKind kind) {
    FunctionBuilder& builder = decoder.builder();
    const u32 variable = address.elements[0].index;
    const auto offset = static_cast<u64>(address.offset + address.elements[0].offset);
    if (!Region{.size = builder.source().variables[variable].size}.holds(offset, cells.width()))
        decoder.refuse("it reaches outside its parameter");
    const std::optional<KernelParameter> argument = builder.kernel_parameter(variable);
    if (argument && kind == AccessKind::store) decoder.refuse("a kernel's parameter cannot be written");
    const u64 start = offset + (argument ? argument->offset : 0);
    if (argument && cells.count == 1 && cells.element_bytes == sizeof(u64)) {
        decoder.emit(cell_move(true), {cells.slots[0].slot, argument_slot(builder, address, start, sizeof(u64))});
        return;
    }

    ParamTransfer transfer{cells, static_cast<u32>(start % 4), {}};
    const bool keeps_bytes = transfer.skip != 0 || cells.width() % 4 != 0;
    for (auto word = static_cast<u32>(start / 4); word * u64{4} < start + cells.width(); ++word) {
        if (argument) {
            transfer.words.push_back(argument_slot(builder, address, word * u64{4}, sizeof(u32)));
            continue;
        }
        const Slot slot =
            transfer.words.emplace_back(builder.frame().word_of(builder.frame().of_param(variable), word));
        if (kind == AccessKind::load || keeps_bytes) builder.reading({slot, &address});
        if (kind == AccessKind::store) builder.writing({slot, &address});
    }
    if (!emit_whole_param(decoder, transfer, kind))
        decoder.emit(kind == AccessKind::load ? load_param : store_param).data = decoder.keep(std::move(transfer));
}

// A load that may be waiting for another thread's store.
void load_and_poll(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& transfer = op.data_as<Transfer>();
    const u32 lane = lowest_lane(active);
    Digest seen;
    seen.add(op.pc).add(active).add(transfer.address.address(registers, lane));
    if (Polls& polls = execution.effects().polls; polls.wanted())
        polls.note(transfer.address.request(transfer.width, registers, active));
    transfer.load(op, registers, active, execution);
    for (u32 i = 0; i < transfer.cells.count; ++i) {
        const SizedSlot cell = transfer.cells.slots[i];
        seen.add(cell.wide ? registers.cells<u64>(cell.slot)[lane] : registers.cells<u32>(cell.slot)[lane]);
    }
    execution.note_poll(seen.value());
}

void decode_transfer(Decoder& decoder, AccessKind kind) {
    const bool loads = kind == AccessKind::load;
    decoder.describe(loads ? Operation::load : Operation::store);
    const Space space = take_space(decoder);
    const Semantics semantics = take_semantics(decoder, Ordering::weak);
    decoder.expect_operands(take_cache_hints(decoder) ? 3 : 2);
    const ptx::Operand& address = decoder.operand(loads ? 1 : 0);
    const TransferCells cells = decode_transfer_cells(decoder, decoder.operand(loads ? 0 : 1), kind);
    if (address.kind == ptx::Operand::Kind::address && address.elements.size() == 1 &&
        address.elements[0].kind == ptx::Operand::Kind::variable &&
        decoder.builder().space_of(address.elements[0]) == Space::param) {
        decode_param_transfer(decoder, address, cells, kind);
        return;
    }
    Transfer transfer =
        make_transfer(decoder, decode_memory_operand(decoder, loads ? 1 : 0, kind, space), cells.width(), semantics);
    transfer.space = space;
    transfer.cells = cells;
    Handler handler = loads ? vectorized::load(transfer) : vectorized::store(transfer);
    if (space == Space::param) handler = loads ? load_lane_by_lane : store_lane_by_lane;
    if (loads && semantics.ordering != Ordering::weak) transfer.load = std::exchange(handler, load_and_poll);
    decoder.emit(handler, {cells.slots[0].slot}).data = decoder.keep(transfer);
}

void widen_addresses(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    for (const u32 lane : Lanes{active}) {
        registers.cells<u64>(op.slots[0])[lane] =
            widened(execution, op, static_cast<Space>(op.mode), registers.cells<u64>(op.slots[1])[lane]);
    }
}

// Only shared addresses differ from generic ones, and those that the program has cut to 32 bits.
void decode_cvta(Decoder& decoder) {
    decoder.describe(Operation::convert_address);
    const bool to_space = decoder.take("to");
    const Space space = take_space(decoder);
    const ptx::Type type = decoder.take_type();
    if (type != ptx::Type::u64 || space == Space::generic) decoder.refuse("it needs a space, and 64-bit addresses");
    decoder.expect_operands(2);
    const Slot result = decoder.destination(decoder.operand(0), type);
    const Slot address = decoder.source(decoder.operand(1), type);
    const bool may_be_cut = !to_space && space != Space::global && space != Space::shared;
    if (may_be_cut) {
        decoder.emit(widen_addresses, {result, address}).mode = static_cast<u32>(space);
        return;
    }
    if (space != Space::shared) {
        decoder.emit(cell_move(true), {result, address});
        return;
    }
    decoder.emit(vectorized::integer(Operation::add, type),
                 {result, address, decoder.constant(to_space ? 0 - shared_window : shared_window, type)});
}

void test_space(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    LaneMask result = 0;
    for (const u32 lane : Lanes{active}) {
        const Address address = registers.cells<u64>(op.slots[1])[lane];
        Space space = space_of(address);
        if (const auto region = space == Space::global ? execution.memory().region_near(address) : std::nullopt)
            space = region->space;
        // A kernel's parameters lie within the global window.
        const auto asked = static_cast<Space>(op.mode);
        if (space == asked || (space == Space::param && asked == Space::global)) result |= lane_bit(lane);
    }
    registers.set_predicate(op.slots[0], result, active);
}

void decode_isspacep(Decoder& decoder) {
    const Space space = take_space(decoder);
    decoder.expect_operands(2);
    decoder
        .emit(test_space, {decoder.destination(decoder.operand(0), ptx::Type::pred),
                           decoder.source(decoder.operand(1), ptx::Type::u64)})
        .mode = static_cast<u32>(space);
}

void decode_prefetch(Decoder& decoder) {
    take_space(decoder);
    take_cache_hints(decoder);
    decoder.take_one_of({"L1", "L2"});
    emit_nothing(decoder);
}

}  // namespace

void define_load_store(InstructionSet& isa) {
    for (const std::string_view opcode : {"ld", "ldu"})
        isa.add(opcode, [](Decoder& decoder) { decode_transfer(decoder, AccessKind::load); });
    isa.add("st", [](Decoder& decoder) { decode_transfer(decoder, AccessKind::store); });
    isa.add("cvta", decode_cvta);
    isa.add("isspacep", decode_isspacep);
    for (const std::string_view opcode : {"prefetch", "prefetchu"}) isa.add(opcode, decode_prefetch);
}

}  // namespace warpchalk
