#include "sim/timing/warp_diary.hpp"

#include <algorithm>
#include <cmath>

namespace warpchalk::timing {
namespace {

constexpr double trips_to_dram = 5;
constexpr double fewest_cycles = 400;

}  // namespace

WarpDiary::WarpDiary(const SmJob& job)
    : job_(job),
      last_cycle_(static_cast<u32>(
          std::max(trips_to_dram * timing_of(*job.workload->machine).memory.dram_latency, fewest_cycles))),
      sample_{.schedulers = timing_of(*job.workload->machine).sm.schedulers} {}

u32 WarpDiary::begin_warp(u64 turn, u32 warp, u32 scheduler, double start) {
    const u64 block = turn * job_.workload->machine->limits.multiprocessors;
    sample_.warps.push_back({.block = block, .warp = warp, .scheduler = scheduler});
    written_until_.push_back(static_cast<u32>(std::min<double>(std::ceil(start), last_cycle_)));
    if (written_until_.back() > 0) sample_.warps.back().stretches.emplace_back();
    return static_cast<u32>(sample_.warps.size() - 1);
}

void WarpDiary::extend(u32 warp, u32 end, WarpState state, u32 instruction, std::optional<u32> cause) {
    end = std::min(end, last_cycle_);
    if (end <= written_until_[warp]) return;
    const std::vector<SourceLine>& lines = job_.workload->code->lines;
    const TimedInstruction& timed = job_.instructions[instruction];
    sample_.warps[warp].stretches.push_back({.first_cycle = std::exchange(written_until_[warp], end),
                                             .state = state,
                                             .pc = timed.pc,
                                             .where = lines[timed.line],
                                             .opcode = timed.opcode,
                                             .cause = cause ? lines[job_.instructions[*cause].line] : SourceLine{}});
    sample_.cycles = std::max(sample_.cycles, end);
}

void WarpDiary::wait(u32 warp, u32 instruction, const Wait& wait) {
    const auto cycle = [&](double time) { return static_cast<u32>(std::ceil(std::min(time, wait.until))); };
    extend(warp, cycle(wait.ready), wait.state, instruction, wait.cause);
    // Its unit may also have been free for a while, before another warp took it.
    const double interval = job_.instructions[instruction].interval;
    if (wait.unit_free > wait.ready && (interval > 1 || wait.unit_free >= wait.until + interval))
        extend(warp, cycle(wait.unit_free), WarpState::busy_unit, instruction);
    extend(warp, cycle(wait.until), WarpState::ready, instruction);
}

void WarpDiary::issue(u32 warp, u32 instruction, double time, bool is_last) {
    extend(warp, static_cast<u32>(std::ceil(time)) + 1, WarpState::issuing, instruction);
    if (is_last) sample_.warps[warp].stretches.push_back({.first_cycle = written_until_[warp]});
}

SchedulerSample WarpDiary::finish() {
    std::erase_if(sample_.warps, [](const WarpLife& warp) {
        return std::ranges::all_of(warp.stretches,
                                   [](const WarpStretch& stretch) { return stretch.state == WarpState::absent; });
    });
    return std::move(sample_);
}

}  // namespace warpchalk::timing
