// Telling the two builds apart without parsing.
#pragma once

#include <string_view>

namespace warpchalk::ptx {

// Whether it was compiled with -G.
bool is_debug_build(std::string_view ptx);

}  // namespace warpchalk::ptx
