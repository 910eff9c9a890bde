#include "sim/origin/step_log.hpp"

#include <algorithm>
#include <utility>

namespace warpchalk {

void StepLog::on_access(const WarpView& /*warp*/, const WarpAccess& access) {
    accesses_.push_back({access.kind, false, access.width, access.lanes, access.region, access.lowest_address(),
                         access.span, words_.size()});
    for (const u32 lane : Lanes{access.lanes}) words_.push_back(access.address(lane));
}

// A copy that reads only part of what it writes.
void StepLog::on_uncounted(const WarpView& warp, const UncountedAccess& access) {
    if (access.kind != AccessKind::load || warp.kernel().info[warp.pc()].copy.action != CopyStep::Action::start) return;
    const std::optional<Region> region = warp.region_near(access.address);
    accesses_.push_back({access.kind, !region || !region->holds(access.address, access.bytes),
                         static_cast<u32>(access.bytes), lane_bit(access.lane), region, access.address, access.bytes,
                         words_.size()});
    words_.push_back(access.address);
}

void StepLog::on_fault(const WarpView& /*warp*/, const MemoryFault& fault) {
    const Request& request = *fault.request;
    accesses_.push_back({request.kind, true, request.width, fault.lanes, fault.region, 0, 0, words_.size()});
    for (const u32 lane : Lanes{fault.lanes}) words_.push_back(request.addresses[lane]);
}

LoggedStep StepLog::step_at(const WarpView& warp, LaneMask lanes) const {
    LoggedStep step{position_ + 1, warp.block(), warp.warp(), warp.pc(), lanes};
    const Kernel& kernel = warp.kernel();
    if (kernel.info[step.pc].function == 0) return step;
    const std::vector<StackFrame> stack = warp.stack();
    step.depth = static_cast<u32>(stack.size() - 1);
    step.call_pc = stack.at(1).pc;
    for (const StackFrame& outer : std::span(stack).subspan(1))
        step.local_start += kernel.functions[outer.function].frame.local_bytes;
    return step;
}

void StepLog::on_warp_sync(const WarpView& warp, const WarpSync& sync) {
    if (warp.kernel().info[warp.pc()].writes.empty()) return;
    LoggedStep& step = completed_.emplace_back(step_at(warp, sync.lanes));
    step.completes = true;
    step.words = words_.size();
    for (const u32 lane : Lanes{sync.lanes}) {
        words_.push_back(sync.sources(lane));
        words_.push_back(sync.values[lane]);
    }
}

void StepLog::on_executed(const WarpView& warp, const Executed& executed) {
    LoggedStep& step = steps_.emplace_back(step_at(warp, executed.enabled));
    step.first_access = std::exchange(first_access_, static_cast<u32>(accesses_.size()));
    step.access_count = first_access_ - step.first_access;
    if (const OpInfo& info = warp.kernel().info[step.pc]; info.operation == Operation::select) {
        const StackFrame frame = warp.innermost();
        for (const u32 lane : Lanes{executed.enabled})
            if (warp.operand_bits(frame, *info.reads[2].operand, lane) != 0) step.first_choice |= lane_bit(lane);
    }
    steps_.insert(steps_.end(), completed_.begin(), completed_.end());
    completed_.clear();
    ++position_;
}

}  // namespace warpchalk
