// Which headers are of use to NVRTC, which compiles no host code.
#pragma once

#include <string>

#include "cuda/toolchain/includes.hpp"

namespace warpchalk {

// Whether it is a stand-in, or one of the toolkit's that is not for the host alone.
bool is_device_header(const std::string& name);

// Blanks the host's code and its `#include <...>` lines in `unit.texts`. Every line keeps its number.
void leave_out_host_code(TranslationUnit& unit);

}  // namespace warpchalk
