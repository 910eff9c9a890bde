#include "sim/origin/step_log.hpp"

#include <algorithm>
#include <utility>

#include "sim/isa/warp_collectives.hpp"

namespace warpchalk {

void StepLog::on_access(const WarpView& /*warp*/, const WarpAccess& access) {
    accesses_.push_back({access.kind, false, access.width, access.lanes, access.region, access.lowest_address(),
                         access.span, words_.size()});
    for (const u32 lane : Lanes{access.lanes}) words_.push_back(access.address(lane));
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
    const OpInfo& info = warp.kernel().info[warp.pc()];
    if (info.writes.empty()) return;
    LoggedStep& step = completed_.emplace_back(step_at(warp, sync.lanes));
    step.completes = true;
    step.words = words_.size();
    const StackFrame frame = warp.stack().front();
    const auto bits = [&](std::size_t operand, u32 lane) {
        return warp.operand_bits(frame, info.instruction->operands.at(operand), lane);
    };
    const bool shuffles = info.instruction->opcode == "shfl";
    for (const u32 lane : Lanes{sync.lanes}) {
        LaneMask sources = info.instruction->opcode == "elect" ? 0 : sync.masks[lane];
        if (shuffles) {
            sources = lane_bit(shuffle_source(warp.kernel().ops[warp.pc()], lane, static_cast<u32>(bits(2, lane)),
                                              static_cast<u32>(bits(3, lane)))
                                   .value_or(lane));
        }
        words_.push_back(sources & sync.present);
        words_.push_back(bits(1, lane));
    }
}

void StepLog::on_executed(const WarpView& warp, const Executed& executed) {
    LoggedStep& step = steps_.emplace_back(step_at(warp, executed.enabled));
    step.first_access = std::exchange(first_access_, static_cast<u32>(accesses_.size()));
    step.access_count = first_access_ - step.first_access;
    const ptx::Instruction* instruction = warp.kernel().info[step.pc].instruction;
    if (instruction != nullptr && instruction->opcode == "selp") {
        const StackFrame frame = warp.stack().front();
        for (const u32 lane : Lanes{executed.enabled})
            if (warp.operand_bits(frame, instruction->operands.at(3), lane) != 0) step.first_choice |= lane_bit(lane);
    }
    steps_.insert(steps_.end(), completed_.begin(), completed_.end());
    completed_.clear();
    ++position_;
}

}  // namespace warpchalk
