// Leaves out trips of long loops, so that timing a block costs little however long it is.
#pragma once

#include "sim/timing/workload.hpp"

namespace warpchalk::timing {

// Keeps about `share` of each warp's steps, and every instruction at least once. What is left is still a path through
// the code, and the warps still meet at the same barriers.
void thin_out(BlockWork& block, const TimedCode& code, double share);

}  // namespace warpchalk::timing
