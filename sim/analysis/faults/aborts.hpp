// Failed assertions and traps.
#pragma once

#include "sim/analysis/common/analysis.hpp"

namespace warpchalk {

std::unique_ptr<Analysis> make_aborts();

}  // namespace warpchalk
