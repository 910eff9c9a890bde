// The one place that uses oneTBB.
#pragma once

#include <cstddef>

#include "sim/base/function_ref.hpp"

namespace warpchalk {

// Calls `work` for each number below `count`, on as many threads as are free, and returns when all are done.
void on_cores(std::size_t count, FunctionRef<void(std::size_t)> work);

}  // namespace warpchalk
