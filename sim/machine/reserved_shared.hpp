// The shared memory that the driver gives each block, zeroed, beside the user's. Cooperative groups keep their tiles of
// several warps in it.
#pragma once

#include <string_view>

#include "sim/base/types.hpp"

namespace warpchalk {

inline constexpr std::string_view reserved_shared_symbol = "reserved_for_cooperative_groups";
// Whole rows of banks, so that the user's arrays keep theirs.
inline constexpr u32 reserved_shared_bytes = 384;

}  // namespace warpchalk
