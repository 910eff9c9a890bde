// What the user calls an allocation, read from the text of the call that made it.
#pragma once

#include <string>

#include "cuda/runtime/host/session.hpp"

namespace warpchalk::runtime {

// "d_a" for `cudaMalloc((void**)&d_a, bytes)`. Within a helper, the name that the helper's caller gives the result.
// Empty where the text does not tell.
std::string allocation_name(const HostCallSite& site, const UserSources& sources);

}  // namespace warpchalk::runtime
