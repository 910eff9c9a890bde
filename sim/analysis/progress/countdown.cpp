#include "sim/analysis/progress/countdown.hpp"

#include <algorithm>

namespace warpchalk {
namespace {

// The comparison just before a branch that makes its guard, through any negations.
std::optional<Pc> test_of(const Kernel& kernel, Pc branch) {
    Slot wanted = kernel.ops[branch].guard_slot();
    for (Pc pc = branch; pc-- > 0;) {
        const OpInfo& info = kernel.info[pc];
        if (info.kind >= OpKind::branch) break;
        if (std::ranges::count(info.writes, wanted) == 0) continue;
        if (info.is_comparison()) return pc;
        if (info.reads.size() != 1) break;
        wanted = info.reads.front();
    }
    return std::nullopt;
}

}  // namespace

Countdown::Countdown(const Kernel& kernel, const CodePaths& paths, std::span<const Loop> loops) {
    for (const Loop& loop : loops) {
        // The end of an inner loop, or of a callee's, says nothing of the warp's.
        const auto holds_it = [&](const Loop& other) { return &other != &loop && other.body[loop.head]; };
        if (kernel.info[loop.head].function != 0 || std::ranges::any_of(loops, holds_it)) continue;
        for (Pc pc = 0; pc < loop.own.size(); ++pc) {
            if (!loop.own[pc] || kernel.ops[pc].unguarded == nullptr) continue;
            if (std::ranges::all_of(paths.successors(pc), [&](Pc next) -> bool { return loop.body[next]; })) continue;
            if (const std::optional<Pc> test = test_of(kernel, pc)) tests_[*test].loop = &loop;
        }
    }
}

void Countdown::on_executed(const WarpView& warp, LaneMask lanes) {
    const auto test = tests_.find(warp.pc());
    if (test == tests_.end() || lanes == 0) return;
    const StackFrame frame = warp.innermost();
    const OpInfo& info = warp.kernel().info[frame.pc];
    const u64 difference = warp.operand_bits(frame, *info.reads[0].operand, lowest_lane(lanes)) -
                           warp.operand_bits(frame, *info.reads[1].operand, lowest_lane(lanes));
    const double gap = ptx::size_of(info.type) == sizeof(u64) ? static_cast<double>(static_cast<s64>(difference))
                                                              : static_cast<s32>(difference);
    Approach& approach = test->second;
    approach.latest_instruction = warp.step().instruction;
    if (approach.times == 0) approach.first_instruction = approach.latest_instruction;
    if (approach.times == 1) approach.step = approach.gap - gap;
    if (approach.times > 1 && approach.step != approach.gap - gap) approach.even = false;
    if (ptx::is_float(info.type)) approach.even = false;
    approach.gap = gap;
    ++approach.times;
}

std::optional<double> Countdown::end() const {
    constexpr u64 trips_that_show_a_pace = 3;
    std::map<const Loop*, double> ends;  // By the first of its exits to come.
    for (const auto& [pc, approach] : tests_) {
        if (!approach.even || approach.times < trips_that_show_a_pace || approach.gap * approach.step <= 0) continue;
        const double trip = static_cast<double>(approach.latest_instruction - approach.first_instruction) /
                            static_cast<double>(approach.times - 1);
        const double end = static_cast<double>(approach.latest_instruction) + trip * approach.gap / approach.step;
        double& earliest = ends.try_emplace(approach.loop, end).first->second;
        earliest = std::min(earliest, end);
    }
    std::optional<double> latest;
    for (const auto& [loop, end] : ends) latest = std::max(latest.value_or(0), end);
    return latest;
}

}  // namespace warpchalk
