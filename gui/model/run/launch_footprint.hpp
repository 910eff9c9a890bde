// Which allocations a launch reads and writes, and which of their pages it touches.
#pragma once

#include <map>
#include <vector>

#include "gui/model/run/host_trace.hpp"

namespace warpchalk::gui {

struct ArrayFootprint {
    bool reads = false;
    bool writes = false;
    SampleMask written;
    std::vector<bool> pages;
};

using LaunchFootprint = std::map<Address, ArrayFootprint>;  // By allocation.

// Runs those steps again.
LaunchFootprint traced_footprint(Replay& replay, Span steps);
// For a launch that is too long for that: all of each array, written unless the kernel takes it as const.
LaunchFootprint assumed_footprint(const std::vector<inspect::Array>& given);

}  // namespace warpchalk::gui
