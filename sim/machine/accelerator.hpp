// The one way to the shortcuts, which change no result. sim/accelerate defines these, unless it is left out.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "sim/machine/grid_run.hpp"
#include "sim/model/run_control.hpp"

namespace warpchalk {

// Lets Op::fused cover several instructions, where it can.
void fuse_instructions(Kernel& kernel);

// What a long stretch of work calls every few milliseconds.
struct Watchdog {
    std::function<bool()> must_stop;                // On any thread.
    std::function<void(u64 blocks_done)> progress;  // On the caller's.
};

// Executes about `budget` warp instructions of a grid, or else all the rest. Gives the time lost on undone work.
using GridDriver = std::function<std::chrono::steady_clock::duration(u64 budget)>;
// For a grid that is about to start. Empty if only the interpreter may run it.
using Accelerator = std::function<GridDriver(GridRun& grid, const Watchdog& watchdog)>;

// It keeps both references. Empty in a build that has no shortcuts.
Accelerator make_accelerator(const Settings& settings, const RunControl& control);

}  // namespace warpchalk
