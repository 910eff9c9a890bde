// Reads PTX as nvcc and NVRTC write it, and as inline assembly may.
// Limits: 64-bit addresses; scopes 64 deep; a variable of 1 TiB and 16 dimensions; and, for registers, initial
// values and aliases together, 64 MiB plus 64 times the size of the text.
#pragma once

#include <string_view>

#include "sim/ptx/module.hpp"

namespace warpchalk::ptx {

// Throws InputError, naming the PTX line, if `text` is malformed, and Unsupported past a stated limit.
Module parse(std::string_view text);

}  // namespace warpchalk::ptx
