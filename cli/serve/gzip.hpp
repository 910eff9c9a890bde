#pragma once

#include <string>
#include <string_view>

#include "cli/serve/call.hpp"

namespace warpchalk::serve {

bool accepts_gzip(const Call& call);
// `effort` is from 1 to 9.
std::string gzipped(std::string_view bytes, int effort);

}  // namespace warpchalk::serve
