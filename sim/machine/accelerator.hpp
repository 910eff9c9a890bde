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

// What the cores ask of whoever runs a grid. A long stretch of work calls the first two every few milliseconds.
struct GridKeeper {
    std::function<bool()> must_stop;                // On any thread.
    std::function<void(u64 blocks_done)> progress;  // On the caller's, as is the next.
    std::function<u64()> room_to_print;             // In bytes.
};

// Executes about `budget` warp instructions of a grid, or else all the rest. Gives the time lost on undone work.
using GridDriver = std::function<std::chrono::steady_clock::duration(u64 budget)>;
// For a grid that is about to start, and may take shortcuts. Empty if only the interpreter may run it.
using Accelerator = std::function<GridDriver(GridRun& grid, const GridKeeper& keeper)>;

// It keeps both references. Empty in a build that has no shortcuts.
Accelerator make_accelerator(const Settings& settings, const RunControl& control);

}  // namespace warpchalk
