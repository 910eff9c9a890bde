// Both ends of an asynchronous copy. A step shows only its first read.
#pragma once

#include "gui/model/run/trace.hpp"

namespace warpchalk::gui {

struct CopyEnds {
    LaneAccess from;  // With no array if it reads nothing, and fills its target with zeros.
    LaneAccess to;
    u32 bytes = 0;
};

// One for each lane whose target lies in an array. Empty unless the warp's instruction starts copies.
std::vector<CopyEnds> copy_ends(const WarpView& warp, LaneMask active, inspect::Inspector& inspector);

// If the step, whose read is the last of `accesses`, starts copies, their writes join it.
void add_copy_targets(std::vector<TracedAccess>& accesses, const Step& step, const WarpView& warp,
                      inspect::Inspector& inspector);

}  // namespace warpchalk::gui
