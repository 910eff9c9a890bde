// The host calls an array `d_in`, and the kernel that is given it calls it `in`.
#pragma once

#include "sim/inspect/arrays.hpp"

namespace warpchalk::inspect {

// As `describe_array`, but by the parameter that points into it, if any does. A variable, or a scenario's buffer, keeps
// its name.
Array describe_as_in_kernel(const Launch& launch, const Region& region, Allocation allocation);

}  // namespace warpchalk::inspect
