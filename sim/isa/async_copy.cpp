// PTX ISA, asynchronous copies: cp.async and cp.async.bulk, with their groups. A copy is made at once, which is one
// order that the hardware may choose, and the race detector judges the waits. Not modelled: tensor copies, cp.reduce,
// multicast.
#include "sim/isa/async_copy.hpp"

#include <algorithm>

#include "sim/decode/function_builder.hpp"
#include "sim/isa/families.hpp"
#include "sim/isa/lane_mover.hpp"
#include "sim/isa/mbarrier.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"
#include "sim/isa/unseen_access.hpp"
#include "sim/machine/memory_access.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

// Slot 0 says how many bytes to read.
struct AsyncCopy {
    MemoryOperand to;
    MemoryOperand from;
    u32 width = 16;
    bool size_is_predicate = false;  // If it is true, nothing is read.
    std::optional<MemoryOperand> barrier;
    bool is_bulk = false;
    std::array<LaneMover, 2> movers;  // Of a small copy: its load and its store.

    u32 size(const Op& op, Registers registers, u32 lane) const {
        if (!size_is_predicate) return read_lane<u32>(registers, op.slots[0], lane);
        return read_lane<bool>(registers, op.slots[0], lane) ? 0 : width;
    }
};

// What is not read is filled with zeros.
void copy_to_shared(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& copy = op.data_as<AsyncCopy>();
    LaneValues values;
    LaneMask whole = 0;
    for (const u32 lane : Lanes{active}) {
        const u32 size = copy.size(op, registers, lane);
        if (size >= copy.width) {
            whole |= lane_bit(lane);
            continue;
        }
        std::fill_n(&values[lane * copy.width], copy.width, std::byte{});
        const Address from = copy.from.address(registers, lane);
        tell_uncounted(op, {AccessKind::load, lane, from, size}, execution);
        for (u32 byte = 0; byte < size; ++byte)
            read_unseen(op, lane, from + byte, {&values[lane * copy.width + byte], 1}, execution);
    }
    copy.movers[0].move(op, registers, whole, values.data(), execution);
    copy.movers[1].move(op, registers, active, values.data(), execution);
}

// A copy stops at its first fault.
void copy_in_bulk(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& copy = op.data_as<AsyncCopy>();
    const Uncounted uncounted(op, execution);
    LaneValues values;
    for (const u32 lane : Lanes{active}) {
        const u32 size = copy.size(op, registers, lane);
        tell_uncounted(op, {AccessKind::load, lane, copy.from.address(registers, lane), size}, execution);
        tell_uncounted(op, {AccessKind::store, lane, copy.to.address(registers, lane), size}, execution);
        for (u64 done = 0; done < size; done += copy.width) {
            const Request load =
                lone_request(AccessKind::load, copy.width, lane, copy.from.address(registers, lane) + done);
            const Request store =
                lone_request(AccessKind::store, copy.width, lane, copy.to.address(registers, lane) + done);
            if (load_lanes(op, load, {}, values.data(), execution) == 0 ||
                store_lanes(op, store, {}, values.data(), execution) == 0)
                break;
        }
        if (copy.barrier) signal_mbarrier(op, *copy.barrier, registers, lane_bit(lane), 0, size, execution);
    }
}

// Op::mode is the number of arrivals.
void signal_after_copies(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    signal_mbarrier(op, op.data_as<MemoryOperand>(), registers, active, op.mode, 0, execution);
}

void announce_copy_groups(const Op& op, Registers /*registers*/, LaneMask active, Execution& execution) {
    const WarpView view = execution.view(op);
    execution.notify(Observer::synchronisation, [&](Observer& observer) { observer.on_copy_groups(view, active); });
}

AsyncCopy take_copy_ends(Decoder& decoder) {
    decoder.desc().copy.action = CopyStep::Action::start;
    decoder.describe(Operation::copy_memory);
    return {decode_memory_operand(decoder, 0, AccessKind::store, take_space(decoder)),
            decode_memory_operand(decoder, 1, AccessKind::load, take_space(decoder))};
}

// cp.async.{ca,cg}.shared.global [to], [from], width{, size | ignore}{, policy}
void decode_small_copy(Decoder& decoder) {
    AsyncCopy copy = take_copy_ends(decoder);
    copy.width = static_cast<u32>(decoder.operand(2).bits);
    if (copy.width != 4 && copy.width != 8 && copy.width != 16) decoder.refuse("it must copy 4, 8 or 16 bytes");
    const ptx::Operand& size = decoder.operand(decoder.operand_count() > (take_cache_hints(decoder) ? 4 : 3) ? 3 : 2);
    copy.size_is_predicate =
        size.kind == ptx::Operand::Kind::reg && decoder.builder().source().registers[size.index].type == Type::pred;
    if (size.negated) decoder.refuse("its predicate may not be negated");
    const Slot bytes = decoder.source(size, copy.size_is_predicate ? Type::pred : Type::u32, OperandRole::control);
    copy.movers = {LaneMover::of(decoder, copy.from, copy.width), LaneMover::of(decoder, copy.to, copy.width)};
    decoder.emit(copy_to_shared, {bytes}).data = decoder.keep(copy);
}

// cp.async.bulk.space.space{.mbarrier::complete_tx::bytes,.bulk_group} [to], [from], size{, [barrier]}{, policy}
void decode_bulk_copy(Decoder& decoder) {
    AsyncCopy copy = take_copy_ends(decoder);
    copy.is_bulk = true;
    take_cache_hints(decoder);
    if (decoder.take_one_of({"mbarrier::complete_tx::bytes", "bulk_group"}) == 0U) {
        copy.barrier = decode_signalled_mbarrier(decoder, 3, Space::shared);
        decoder.desc().copy.ending = CopyStep::Ending::mbarrier;
    }
    const Slot bytes = decoder.source(decoder.operand(2), Type::u32, OperandRole::control);
    decoder.emit(copy_in_bulk, {bytes}).data = decoder.keep(copy);
}

// cp.async.mbarrier.arrive{.noinc}.b64 [barrier]. Without .noinc, it first adds the arrival that it then makes.
void decode_copy_arrival(Decoder& decoder) {
    decoder.describe(Operation::opaque);
    decoder.desc().copy.action = CopyStep::Action::signal;
    decoder.take("arrive");
    decoder.take("b64");
    Op& op = decoder.emit(signal_after_copies);
    op.mode = decoder.take("noinc") ? 1 : 0;
    op.data = decoder.keep(decode_signalled_mbarrier(decoder, 0, take_space(decoder)));
}

void decode_cp(Decoder& decoder) {
    decoder.take("async");
    const bool is_bulk = decoder.take("bulk");
    if (decoder.take_one_of({"tensor", "reduce", "prefetch"})) decoder.refuse("only plain copies are modelled");
    if (decoder.take("mbarrier")) return decode_copy_arrival(decoder);
    CopyStep& step = decoder.desc().copy;
    if (is_bulk) step.ending = CopyStep::Ending::bulk_group;
    const std::optional<u32> form = decoder.take_one_of({"commit_group", "wait_group", "wait_all"});
    if (!form) return is_bulk ? decode_bulk_copy(decoder) : decode_small_copy(decoder);
    step.action =
        std::array{CopyStep::Action::commit, CopyStep::Action::wait, CopyStep::Action::commit_and_wait}[*form];
    step.sources_only = decoder.take("read");
    if (step.action == CopyStep::Action::wait) step.groups_left = static_cast<u32>(decoder.operand(0).bits);
    decoder.emit(announce_copy_groups);
}

}  // namespace

std::vector<CopiedBytes> copied_bytes(const WarpView& warp, LaneMask active) {
    std::vector<CopiedBytes> copies;
    if (warp.kernel().info[warp.pc()].copy.action != CopyStep::Action::start) return copies;
    const Op& op = warp.kernel().ops[warp.pc()];
    const auto& copy = op.data_as<AsyncCopy>();
    const Registers registers(const_cast<std::byte*>(warp.cells(0)));
    for (const u32 lane : Lanes{op.enabled_lanes(registers, active)}) {
        const u32 size = copy.size(op, registers, lane);
        const u32 bytes = copy.is_bulk ? size : copy.width;
        copies.push_back(
            {lane, copy.from.address(registers, lane), copy.to.address(registers, lane), bytes, std::min(size, bytes)});
    }
    return copies;
}

void define_async_copy(InstructionSet& isa) {
    isa.add("cp", decode_cp);
}

}  // namespace warpchalk
