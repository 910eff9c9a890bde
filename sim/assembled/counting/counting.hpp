// Makes a kernel count its accesses as its machine code makes them, which is what Nsight Compute sees. What it
// executes, and what the analyses are sent, stay as the PTX has it.
#pragma once

#include "sim/machine/kernel.hpp"

namespace warpchalk::assembled {

// Also notes the kernel's spills. It does nothing without a listing, and no more than that for a machine whose warps or
// banks are not an H100's.
void count_as_assembled(Kernel& kernel);

}  // namespace warpchalk::assembled
