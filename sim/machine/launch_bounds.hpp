// The limits that a kernel's own code sets on its blocks.
#pragma once

#include <optional>
#include <string>

#include "sim/machine/kernel.hpp"

namespace warpchalk {

// The most threads that its __launch_bounds__ allow.
std::optional<u64> launch_bound(const Kernel& kernel);
// Of each thread; 0 if that is not known.
u32 registers_of(const Kernel& kernel);

// Each says why a GPU would refuse this block, in a sentence; or nothing.
std::string launch_bound_problem(const Kernel& kernel, Dim3 block);
std::string register_problem(const Kernel& kernel, Dim3 block);
// For a block that `register_problem` refuses.
std::string advice_on_registers(const Kernel& kernel, Dim3 block);

}  // namespace warpchalk
