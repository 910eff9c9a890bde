#pragma once

#include <string_view>

#include "sim/ptx/module.hpp"

namespace warpchalk::ptx {

// Throws InputError, naming the PTX line, if `text` is malformed, and Unsupported past a stated limit.
Module parse(std::string_view text);

}  // namespace warpchalk::ptx
