#include "sim/machine/barrier.hpp"

#include "sim/machine/flow.hpp"

namespace warpchalk {
namespace {

void write_barrier_result(const BarrierUse& use, const Barrier& barrier, Registers registers, LaneMask lanes) {
    if (use.result == BarrierUse::Result::count) {
        for (const u32 lane : Lanes{lanes}) registers.cells<u32>(use.destination)[lane] = barrier.votes;
        return;
    }
    const bool holds = use.result == BarrierUse::Result::all ? barrier.votes == barrier.arrived : barrier.votes != 0;
    LaneMask& predicate = registers.predicate(use.destination);
    predicate = holds ? predicate | lanes : predicate & ~lanes;
}

void release_barrier(const Op& op, u32 id, Execution& execution) {
    Block& block = execution.block();
    const Barrier barrier = std::exchange(block.barriers[id], {});
    block.busy_barriers &= ~(1U << id);
    const WarpView view = execution.view(op);
    execution.notify(Observer::synchronisation, [&](Observer& observer) { observer.on_barrier_release(view, id); });
    for (Warp& warp : block.warps) {
        bool woken = false;
        warp.for_each_path([&](Path& path) {
            if (path.wait != Wait::barrier || path.barrier != id) return;
            const auto& use = execution.kernel().ops[path.pc - 1].data_as<BarrierUse>();
            if (use.result != BarrierUse::Result::none)
                write_barrier_result(use, barrier, warp.registers_of(path.frame), path.lanes);
            path.wait = Wait::none;
            woken = true;
        });
        if (!woken) continue;
        if (!warp.parked.empty()) warp.merge_paths();
        // The warp that is executing settles when its instruction ends.
        if (&warp != &execution.warp()) warp.ready = warp.settle() || (warp.break_join() && warp.settle());
    }
}

bool barrier_is_full(const Block& block, const Barrier& barrier) {
    if (barrier.expected == 0) return barrier.arrived >= block.live_threads;
    return barrier.arrived + barrier.padding >= barrier.expected;
}

}  // namespace

void arrive_at_barrier(const Op& op, LaneMask active, u32 barrier, u32 threads, LaneMask votes, Execution& execution) {
    Warp& warp = execution.warp();
    Block& block = execution.block();
    const bool waits = op.data_as<BarrierUse>().waits;
    const WarpView view = execution.view(op);
    execution.notify(Observer::synchronisation,
                     [&](Observer& observer) { observer.on_barrier_arrival(view, {active, barrier, waits}); });
    Barrier& state = block.barriers[barrier];
    state.arrived += lane_count(active);
    state.expected = threads;
    if (votes != 0) state.votes += lane_count(votes);
    if (threads != 0 && has_lane(active, lowest_lane(warp.live)))
        state.padding += execution.machine().warp_size - lane_count(warp.live);
    block.busy_barriers |= 1U << barrier;
    if (waits) {
        narrow_path(op, active, execution);
        warp.path.wait = Wait::barrier;
        warp.path.barrier = static_cast<u8>(barrier);
    }
    if (!barrier_is_full(block, state)) return;
    release_barrier(op, barrier, execution);
    // Otherwise the last warp to arrive would always be the first to leave.
    execution.end_turn();
}

void release_full_barriers(const Op& op, Execution& execution) {
    const Block& block = execution.block();
    for (const u32 barrier : Lanes{block.busy_barriers})
        if (barrier_is_full(block, block.barriers[barrier])) release_barrier(op, barrier, execution);
}

}  // namespace warpchalk
