// Makes a BlockScript by following one block as it is interpreted.
#pragma once

#include <memory>

#include "sim/accelerate/script/block_script.hpp"
#include "sim/machine/grid_run.hpp"

namespace warpchalk {

// Interprets the next block of a grid that is between blocks, or as much of it as it takes to tell that there can be no
// script: a block that does anything suspect, calls a function or uses local memory has none.
std::unique_ptr<BlockScript> write_script(GridRun& grid);

}  // namespace warpchalk
