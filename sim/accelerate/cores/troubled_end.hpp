// A missing guard shows in a grid's last block, or its last row of blocks. Were those among the runs, all the others
// would be undone for them. So they are only tried beforehand, to claim what they touch, and run in order afterwards.
#pragma once

#include "sim/accelerate/cores/claim_monitor.hpp"
#include "sim/machine/grid_run.hpp"

namespace warpchalk {

// How many blocks are left to the end, with claims as this run: 0 unless the last shows a sign of a bug.
// Empty if they meet an earlier block, or do what no run may.
std::optional<u64> hold_back_troubled_end(const GridRun& grid, Claims& claims, const OrderedUpdates& updates, u16 run);

}  // namespace warpchalk
