// Runs the rest of a grid's blocks on several cores, on the guess that they neither meet in memory nor do anything
// suspect. If the guess is wrong, all of it is undone and the grid goes on in order: so no result depends on the cores.
#pragma once

#include "sim/accelerate/script/scripted_run.hpp"
#include "sim/machine/accelerator.hpp"

namespace warpchalk {

struct Spreading {
    const Settings& settings;
    u32 jobs = 1;
    const Watchdog& watchdog;
};

// Judges by the blocks that have run so far.
bool is_worth_spreading(const GridRun& grid, u32 jobs);

// True if the grid has finished, or was stopped. False if it stands where it stood.
bool run_in_parallel(GridRun& grid, const ScriptedRun& scripts, const Spreading& spreading, Shortcuts& shortcuts);

}  // namespace warpchalk
