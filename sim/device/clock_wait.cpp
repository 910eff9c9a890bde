#include "sim/device/clock_wait.hpp"

#include <algorithm>
#include <cmath>

#include "sim/analysis/progress/exit_slice.hpp"
#include "sim/model/machine_timing.hpp"

namespace warpchalk {
namespace {

bool reads_global_timer(const OpInfo& info) {
    return info.clock && std::ranges::any_of(info.instruction->operands, [](const ptx::Operand& operand) {
               return operand.name.starts_with("%globaltimer");
           });
}

std::optional<ClockLoop> clock_loop_of(const Kernel& kernel) {
    if (std::ranges::none_of(kernel.info, [](const OpInfo& info) { return info.clock.has_value(); }))
        return std::nullopt;
    const CodePaths paths(kernel);
    for (const Loop& loop : loops_of(kernel)) {
        const ExitSlice slice(kernel, paths, loop, {});
        if (slice.reads_clock() && !slice.reads_memory())
            return ClockLoop{{loop.where.file, loop.where.line}, std::ranges::any_of(kernel.info, reads_global_timer)};
    }
    return std::nullopt;
}

}  // namespace

std::unique_ptr<ClockWait> ClockLoops::watcher_for(const Kernel& kernel) {
    const auto [place, is_new] = loops_.try_emplace(&kernel);
    if (is_new) place->second = clock_loop_of(kernel);
    return place->second ? std::make_unique<ClockWait>(*place->second) : nullptr;
}

void ClockWait::on_exit(const WarpView& /*warp*/, const Exit& /*exit*/) {
    longest_ = std::max(longest_, execution_->warp().cycles);
}

Shared<KernelEstimate> ClockWait::lengthen(const Shared<KernelEstimate>& estimate, const Machine& machine) const {
    if (!estimate || !estimate->lacks.empty()) return estimate;
    const double cycles_per_second = timing_of(machine).sm.cycles_per_second;
    const double seconds = static_cast<double>(longest_) / (loop_.counts_nanoseconds ? 1e9 : cycles_per_second) *
                           std::max(std::ceil(estimate->residency.waves), 1.0);
    if (seconds <= estimate->seconds) return estimate;
    KernelEstimate longer = *estimate;
    auto line = std::ranges::lower_bound(longer.lines, loop_.where, {}, &LineTime::where);
    if (line == longer.lines.end() || line->where != loop_.where) line = longer.lines.insert(line, {loop_.where});
    line->seconds += seconds - estimate->seconds;
    longer.seconds = seconds;
    longer.cycles = seconds * cycles_per_second;
    longer.bottleneck = Bottleneck::latency;
    longer.bottleneck_use = 0;
    longer.savings.clear();
    return {std::make_shared<const KernelEstimate>(std::move(longer))};
}

}  // namespace warpchalk
