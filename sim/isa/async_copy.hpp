// What an asynchronous copy moves, for those that look at it and do not execute it.
#pragma once

#include <vector>

#include "sim/machine/warp_view.hpp"

namespace warpchalk {

struct CopiedBytes {
    u32 lane = 0;
    Address from = 0;
    Address to = 0;
    u32 bytes = 0;  // That it writes.
    u32 read = 0;   // The rest are zeros.
};

// Empty unless the warp's instruction starts copies. `active` are the lanes at it, whether or not their guard holds.
std::vector<CopiedBytes> copied_bytes(const WarpView& warp, LaneMask active);

}  // namespace warpchalk
