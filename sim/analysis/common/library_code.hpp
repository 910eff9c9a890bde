// Which of the toolkit's code has a design of its own, and which only stands for the access that the user wrote.
#pragma once

#include "sim/machine/kernel.hpp"

namespace warpchalk {

// False for the user's code, and for operators of `__half` and its kin, intrinsics such as `__ldg`, and `wmma`.
bool is_library_code(const Kernel& kernel, const OpInfo& info);
// Written in CUB, Thrust or cooperative groups, whose atomics are their own affair.
bool is_algorithm_code(const Kernel& kernel, const OpInfo& info);
// Written in cuRAND, which lays out its states itself.
bool is_generator_code(const Kernel& kernel, const OpInfo& info);

}  // namespace warpchalk
