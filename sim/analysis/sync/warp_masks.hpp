// The masks of `_sync` operations, and values that are shuffled in from lanes that take no part.
#pragma once

#include "sim/analysis/common/analysis.hpp"

namespace warpchalk {

std::unique_ptr<Analysis> make_warp_masks();

}  // namespace warpchalk
