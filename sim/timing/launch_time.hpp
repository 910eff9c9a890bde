// From a few waves of shortened blocks on one SM to the whole launch.
#pragma once

#include "sim/timing/sm_run.hpp"

namespace warpchalk::timing {

inline constexpr std::size_t bottleneck_count = static_cast<std::size_t>(Bottleneck::block_starts) + 1;

struct LaunchTime {
    double cycles = 0;
    std::vector<double> by_instruction;  // They add up to `cycles`.
    // For each unit and each level of memory, the cycles for which the busiest SM keeps it, or its share of it, busy.
    std::array<double, bottleneck_count> busy{};
    u64 steps = 0;  // What it cost to work out.

    double busy_for(Bottleneck bottleneck) const { return busy[static_cast<std::size_t>(bottleneck)]; }
};

// Machine instructions that one run of an SM should take.
inline constexpr double steps_of_a_run = 100'000;

// The fewest of an SM's blocks that show how it starts, goes on and ends.
u64 blocks_to_time(u64 blocks_on_sm, u32 resident);

LaunchTime time_launch(const Recipe& recipe);
SchedulerSample watch_launch(std::shared_ptr<const SmJob> job);

}  // namespace warpchalk::timing
