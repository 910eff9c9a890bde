// Which machine instruction makes each access of the PTX. The assembler joins neighbouring ones into a wide one, and
// leaves out a load whose value it already has.
#pragma once

#include <vector>

#include "sim/assembled/machine_kernel.hpp"

namespace warpchalk::assembled {

// Whether the two agree in kind and space.
bool may_make_access(const MachineInstruction& instruction, const OpInfo& info);

// Sets `is_ptx_access` and `shift`, and mends a `pc` where the line table gives two accesses one line.
void match_accesses(const Kernel& kernel, MachineKernel& code);

// Bytes for each lane, if it is a plain `ld` or `st` to memory; else 0.
u32 transfer_width(const OpInfo& info);

// By Pc: `transfer_width` as assembled. It is more for the access that stands for several, and 0 for the others of
// those, and for one that is left out.
std::vector<u32> assembled_widths(const Kernel& kernel, const MachineKernel& code);

}  // namespace warpchalk::assembled
