// Runs the rest of a grid's blocks on several cores, speculating that they neither meet in memory nor show a sign of a
// bug. If they do, all of it is undone and the grid goes on in order: so no result depends on the cores.
#pragma once

#include "sim/accelerate/trace/traced_run.hpp"
#include "sim/machine/accelerator.hpp"

namespace warpchalk {

struct ParallelOptions {
    const Settings& settings;
    u32 jobs = 1;
    const GridKeeper& keeper;
};

// Judges by the blocks that have run so far.
bool repays_cores(const GridRun& grid, u32 jobs);

// False if the grid stands where it stood. Otherwise it has finished, was stopped, or has only its last few blocks
// left.
bool run_in_parallel(GridRun& grid, const TracedRun& traces, const ParallelOptions& options, Shortcuts& shortcuts);

}  // namespace warpchalk
