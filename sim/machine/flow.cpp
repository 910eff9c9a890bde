#include "sim/machine/flow.hpp"

#include <algorithm>
#include <cstring>

#include "sim/machine/barrier.hpp"
#include "sim/machine/frames.hpp"
#include "sim/machine/warp_sync.hpp"

namespace warpchalk {
namespace {

struct FrameParams {
    u32 frame;
    std::span<const ParamSlots> params;
};

[[gnu::always_inline]] inline void copy_params(const Op& call, FrameParams to, FrameParams from, LaneMask lanes,
                                               Execution& execution) {
    Warp& warp = execution.warp();
    Op move;
    for (std::size_t i = 0; i < std::min(to.params.size(), from.params.size()); ++i) {
        for (u32 word = 0; word < std::min(to.params[i].words, from.params[i].words); ++word) {
            move.slots[0] = warp.frames[to.frame].offset + to.params[i].slot_of(word, call.cell_count);
            move.slots[1] = warp.frames[from.frame].offset + from.params[i].slot_of(word, call.cell_count);
            call.data_as<CallSite>().move(move, Registers(warp.registers.data()), lanes, execution);
        }
    }
}

void spill_params(Warp& warp, u32 frame, const FrameLayout& layout, u32 cell_count) {
    for (const SpilledParam& spilled : layout.spilled) {
        const ParamCells cells(warp.registers_of(frame), spilled.slots, cell_count);
        const u32 start = warp.frames[frame].local_start + spilled.local_offset;
        for (u32 word = 0; word < spilled.slots.words; ++word)
            for (const u32 lane : Lanes{warp.frames[frame].lanes})
                std::memcpy(warp.local.data() + local_byte(start + 4 * word, lane, cell_count), &cells.word(word, lane),
                            4);
    }
}

// What a thread's stack must hold on a GPU once it has called `callee`. 0 where nothing recurses, since the driver
// then knows the need, and meets it.
u64 stack_for_recursion(const Kernel& kernel, const Warp& warp, u32 callee) {
    const KernelFunction& called = kernel.functions[callee];
    if (called.assembled.frame_bytes == 0 || kernel.program->image(called.module).machine_code.of_other_build) return 0;
    u64 bytes = called.assembled.frame_bytes;
    bool recurses = false;
    for (u32 frame = warp.path.frame;; frame = warp.frames[frame].caller) {
        recurses = recurses || warp.frames[frame].function == callee;
        bytes += kernel.functions[warp.frames[frame].function].assembled.frame_bytes;
        if (frame == 0) return recurses ? bytes : 0;
    }
}

void stop_lanes(const Op& op, const Abort& abort, Execution& execution) {
    const WarpView view = execution.view(op);
    execution.notify(Observer::faults, [&](Observer& observer) { observer.on_abort(view, abort); });
    exit_lanes(op, abort.lanes, execution);
}

}  // namespace

void narrow_path(const Op& op, LaneMask active, Execution& execution) {
    Warp& warp = execution.warp();
    execution.steered();
    if (active == warp.path.lanes) return;
    warp.join_at(op.pc + 1, op.pc);
    warp.park(warp.path.lanes & ~active, op.pc + 1);
}

void call_function(const Op& op, u32 function, Execution& execution) {
    Warp& warp = execution.warp();
    if (const u64 needed = stack_for_recursion(execution.kernel(), warp, function);
        needed > execution.launch().stack_bytes) {
        execution.effects().illegal_address = true;
        return stop_lanes(op, {.lanes = warp.path.lanes, .stack_bytes = needed}, execution);
    }
    warp.join_at(op.pc + 1, op.pc);
    const u32 caller = warp.path.frame;
    const std::optional<u32> frame = make_frame(execution.launch(), execution.block(), warp, function, op.pc);
    if (!frame)
        execution.unsupported(op,
                              "the calls nest too deeply for a thread's stack, whose limits are 4,096 calls and 512 "
                              "KiB; does a recursion never end?");

    const KernelFunction& callee = execution.kernel().functions[function];
    // The new frame is these lanes' alone, so whole registers can be copied.
    copy_params(op, {*frame, callee.frame.parameters}, {caller, op.data_as<CallSite>().arguments},
                first_lanes(op.cell_count), execution);
    spill_params(warp, *frame, callee.frame, op.cell_count);
    warp.path.frame = *frame;
    warp.path.decided_at = op.pc;
    warp.path.pc = callee.entry;
    execution.steered();
}

void return_from_function(Execution& execution) {
    Warp& warp = execution.warp();
    Path& path = warp.path;
    Frame& frame = warp.frames[path.frame];
    const Kernel& kernel = execution.kernel();
    const Op& call = kernel.ops[frame.call_pc];
    copy_params(call, {frame.caller, call.data_as<CallSite>().results},
                {path.frame, kernel.functions[frame.function].frame.results}, path.lanes, execution);
    warp.skip_joins(frame.join);
    frame.lanes &= ~path.lanes;
    path.frame = frame.caller;
    path.pc = frame.call_pc + 1;
    path.decided_at = frame.call_pc;
    path.since = path.pc;
    execution.steered();
}

void exit_lanes(const Op& op, LaneMask lanes, Execution& execution) {
    Warp& warp = execution.warp();
    Path& path = warp.path;
    const WarpView view = execution.view(op);
    execution.notify(Observer::synchronisation,
                     [&](Observer& observer) { observer.on_exit(view, {lanes, path.decided_at, path.since}); });
    if (path.join == no_join) {
        path.lanes &= ~lanes;
    } else {
        Path staying = path;
        staying.lanes &= ~lanes;
        path.lanes = lanes;
        warp.skip_joins(no_join);
        path = staying;
    }
    for (Frame& frame : warp.frames) frame.lanes &= ~lanes;
    warp.live &= ~lanes;
    warp.spin.spinning = false;
    execution.block().live_threads -= lane_count(lanes);
    execution.steered();
    // Nobody waits for a thread that has exited.
    if (!warp.parked.empty()) complete_warp_syncs(execution);
    if (execution.block().busy_barriers != 0) release_full_barriers(op, execution);
}

void abort_lanes(const Op& op, LaneMask lanes, std::string assertion, Execution& execution) {
    (assertion.empty() ? execution.effects().trapped : execution.effects().assertion_failed) = true;
    stop_lanes(op, {lanes, std::move(assertion)}, execution);
}

}  // namespace warpchalk
