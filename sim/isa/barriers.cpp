// PTX ISA, parallel synchronisation: bar, barrier, membar and fence. Not modelled: barrier.cluster.
#include "sim/isa/families.hpp"
#include "sim/isa/memory/memory_operand.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/warp_collectives.hpp"
#include "sim/machine/barrier.hpp"

namespace warpchalk {
namespace {

// Slots: the barrier's number, its count of threads, and the predicate that is voted on; `mode` is 1 to negate it.
void arrive(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const u32 lane = lowest_lane(active);
    const LaneMask votes = active & (registers.predicate(op.slots[2]) ^ (LaneMask{0} - op.mode));
    arrive_at_barrier(op, active, registers.cells<u32>(op.slots[0])[lane] % Block::barrier_count,
                      registers.cells<u32>(op.slots[1])[lane], votes, execution);
}

void decode_barrier(Decoder& decoder) {
    if (decoder.take("warp")) {
        decode_warp_barrier(decoder);
        return;
    }
    decoder.take("cta");
    decoder.take("aligned");
    const std::optional<u32> form = decoder.take_one_of({"sync", "arrive", "red"});
    if (!form) decoder.refuse("it is none of .sync, .arrive and .red");
    BarrierUse use{.waits = *form != 1};
    std::size_t first = 0;
    std::size_t end = decoder.operand_count();
    Slot vote = decoder.constant(0, ptx::Type::pred);
    bool negated = false;
    if (*form == 2) {
        const std::optional<u32> reduction = decoder.take_one_of({"popc", "and", "or"});
        if (!reduction || end < 3) decoder.refuse("it needs .popc, .and or .or, and a predicate");
        use.result = static_cast<BarrierUse::Result>(*reduction + 1);
        decoder.take_type();
        decoder.describe(Operation::opaque);
        use.destination =
            decoder.destination(decoder.operand(first++), *reduction == 0 ? ptx::Type::u32 : ptx::Type::pred);
        negated = decoder.operand(--end).negated;
        vote = decoder.source(decoder.operand(end), ptx::Type::pred);
    }
    const Slot threads = end > first + 1
                             ? decoder.source(decoder.operand(first + 1), ptx::Type::u32, OperandRole::thread_count)
                             : decoder.constant(0, ptx::Type::u32);
    Op& op = decoder.emit(arrive, {decoder.source(decoder.operand(first), ptx::Type::u32), threads, vote});
    op.mode = negated ? 1 : 0;
    op.data = decoder.keep(use);
    decoder.desc().kind = OpKind::barrier;
}

// Every access takes effect at once here, so a fence matters only to the analyses.
void announce_fence(const Op& op, Registers /*registers*/, LaneMask active, Execution& execution) {
    const WarpView view = execution.view(op);
    execution.notify(Observer::synchronisation,
                     [&](Observer& observer) { observer.on_fence(view, active, static_cast<Scope>(op.mode)); });
}

void decode_fence(Decoder& decoder) {
    // These order the accesses of other units, which are not separate here.
    if (decoder.take("proxy") || decoder.take("mbarrier_init")) {
        for (const std::string& modifier : decoder.instruction().modifiers) decoder.take(modifier);
        emit_nothing(decoder);
        return;
    }
    decoder.take_one_of({"sc", "gl"});
    decoder.emit(announce_fence).mode = static_cast<u32>(take_semantics(decoder, Ordering::acquire_release).scope);
    decoder.desc().kind = OpKind::fence;
}

}  // namespace

void define_barriers(InstructionSet& isa) {
    isa.add("bar", decode_barrier);
    isa.add("barrier", decode_barrier);
    isa.add("membar", decode_fence);
    isa.add("fence", decode_fence);
}

}  // namespace warpchalk
