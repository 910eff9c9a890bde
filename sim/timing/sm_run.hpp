// One SM at work: its schedulers issue the instructions of its resident warps, one at a time, as soon as each can go.
#pragma once

#include <span>
#include <vector>

#include "sim/timing/sm_job.hpp"

namespace warpchalk::timing {

// A block for the SM to run.
struct BlockTurn {
    const BlockWork* work = nullptr;
    u32 warps = 0;  // Its first so many.
};

struct SmResult {
    double cycles = 0;
    std::vector<double> block_ends;      // In rising order.
    std::vector<double> by_instruction;  // The cycles that schedulers spent on it, or waiting for it.
    // To add to those, once they stand for all trips: what was spent behind an earlier write goes to that write.
    std::vector<double> passed_on;
    u64 steps = 0;
};

// `resident` blocks run at a time.
SmResult run_sm(const SmJob& job, std::span<const BlockTurn> blocks, u32 resident);
// Only the first cycles. If `at_once`, the resident blocks need not be started one after another.
SchedulerSample watch_sm(const SmJob& job, std::span<const BlockTurn> blocks, u32 resident, bool at_once);

}  // namespace warpchalk::timing
