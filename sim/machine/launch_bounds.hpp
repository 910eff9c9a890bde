// The limit that a kernel sets on its own blocks.
#pragma once

#include <optional>
#include <string>

#include "sim/machine/kernel.hpp"

namespace warpchalk {

// The most threads that its __launch_bounds__ allow.
std::optional<u64> launch_bound(const Kernel& kernel);
// Why a GPU would refuse this block, in a sentence; or nothing.
std::string launch_bound_problem(const Kernel& kernel, Dim3 block);

}  // namespace warpchalk
