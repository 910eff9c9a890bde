// The PTX inside what nvcc embeds in a program, and the facts of its machine code for an H100.
#pragma once

#include <vector>

#include "sim/model/module_image.hpp"

namespace warpchalk::runtime {

// The PTX modules behind the wrapper that host code registers: several if they were linked on the device, and none
// if they were built as machine code only. Throws Unsupported for a layout that is not known.
std::vector<ModuleImage> embedded_modules(const void* wrapper);
MachineCode machine_code_in(const void* fatbinary);

}  // namespace warpchalk::runtime
