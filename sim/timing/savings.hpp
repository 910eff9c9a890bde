// What a launch would gain with one of its costs taken away.
#pragma once

#include "sim/timing/launch_time.hpp"

namespace warpchalk::timing {

// The greatest come first. What it costs to work them out is added to `steps`.
std::vector<Saving> savings_of(const Recipe& recipe, const LaunchTime& time, u64& steps);

}  // namespace warpchalk::timing
