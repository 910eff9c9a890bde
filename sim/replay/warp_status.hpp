// Where each warp of a running grid stands.
#pragma once

#include <vector>

#include "sim/machine/grid_run.hpp"
#include "sim/replay/replay.hpp"

namespace warpchalk {

// As NextTurn::warps has them.
std::vector<WarpStatus> warp_statuses(const GridRun& grid);
Residents residents_of(const GridRun::State& grid);

}  // namespace warpchalk
