// Words the mistakes that threads make in calling the driver: a bad free, a refused child launch, a dead texture.
#pragma once

#include "sim/analysis/common/analysis.hpp"

namespace warpchalk {

std::unique_ptr<Analysis> make_misuse_analysis();

}  // namespace warpchalk
