// A recording as written may hold a whole recording of the same run optimised, for its estimates.
#pragma once

namespace warpchalk {

inline constexpr const char* twin_chunk = "twin";

}  // namespace warpchalk
