// Which headers are of use to NVRTC, which compiles no host code.
#pragma once

#include <string>

#include "cuda/toolchain/includes.hpp"

namespace warpchalk {

// Whether it is a stand-in, or one of the toolkit's that is not for the host alone.
bool is_device_header(const std::string& name);

// Takes the host's code out of `unit.texts`, and each #include that is of no use or is not found. Every line keeps its
// number. Gives those that were not found, but for the standard library's.
std::vector<std::string> leave_out_host_code(TranslationUnit& unit);

}  // namespace warpchalk
