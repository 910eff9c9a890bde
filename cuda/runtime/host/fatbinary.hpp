// The PTX inside what nvcc embeds in a program. Machine code is of no use to the simulator.
#pragma once

#include <string>
#include <vector>

namespace warpchalk::runtime {

// The PTX modules behind the wrapper that host code registers: several if they were linked on the device, and none
// if they were built as machine code only. Throws Unsupported for a layout that is not known.
std::vector<std::string> embedded_ptx(const void* wrapper);

}  // namespace warpchalk::runtime
