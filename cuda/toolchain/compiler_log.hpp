// What a compiler printed, as data.
#pragma once

#include <string_view>
#include <vector>

#include "sim/base/diagnostic.hpp"

namespace warpchalk {

// The errors and warnings in the output of NVRTC, nvcc or the host compiler.
std::vector<Diagnostic> parse_diagnostics(std::string_view log);

}  // namespace warpchalk
