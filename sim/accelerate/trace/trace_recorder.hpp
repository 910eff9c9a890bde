// Makes a BlockTrace by following one block as it is interpreted.
#pragma once

#include <memory>

#include "sim/accelerate/trace/block_trace.hpp"
#include "sim/machine/grid_run.hpp"

namespace warpchalk {

// Interprets the next block of a grid that is between blocks, or as much of it as it takes to tell that there can be no
// trace: a block that shows a sign of a bug, calls a function or uses local memory has none.
std::unique_ptr<BlockTrace> record_block_trace(GridRun& grid);

}  // namespace warpchalk
