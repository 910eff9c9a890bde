// Barriers that some threads of a block miss. Those that name a count of threads are the writer's own affair.
#pragma once

#include "sim/analysis/common/analysis.hpp"

namespace warpchalk {

std::unique_ptr<Analysis> make_barrier_divergence();

}  // namespace warpchalk
