// The finding for a launch that does not end.
#pragma once

#include <string_view>

#include "sim/machine/grid_run.hpp"

namespace warpchalk {

// `limit` words the limit that was reached, such as "10 s"; it is empty for a deadlock.
Finding no_progress(const Launch& launch, const GridRun& grid, std::string_view limit);

}  // namespace warpchalk
