// Runs the rest of a grid's blocks on several cores, on the guess that they neither meet in memory nor do anything
// suspect. If the guess is wrong, all of it is undone and the grid goes on in order: so no result depends on the cores.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "sim/accelerate/script/scripted_run.hpp"
#include "sim/analysis/common/analysis.hpp"
#include "sim/model/run_control.hpp"

namespace warpchalk {

struct Spreading {
    const Settings& settings;
    std::span<const std::unique_ptr<Analysis>> analyses;
    u32 jobs = 1;
    std::function<bool()> must_stop;                // Called on any thread.
    std::function<void(u64 blocks_done)> progress;  // Called on the caller's.
};

// Judges by the blocks that have run so far.
bool is_worth_spreading(const GridRun& grid, u32 jobs);

// True if the grid has finished, or was stopped. False if it stands where it stood.
bool run_in_parallel(GridRun& grid, const ScriptedRun& scripts, const Spreading& spreading, Shortcuts& shortcuts);

}  // namespace warpchalk
