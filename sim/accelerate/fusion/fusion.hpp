// Joins consecutive arithmetic instructions of a loop into one handler, which passes values on in the processor's
// registers. It leaves every PTX register as the instructions would one by one, so stepping need not know of it.
#pragma once

#include "sim/machine/kernel.hpp"

namespace warpchalk {

// Sets Op::fused and Op::covers throughout. It fuses nothing without AVX2, on a machine with warps of 64, or where the
// system forbids generated code.
void fuse_instructions(Kernel& kernel);

}  // namespace warpchalk
