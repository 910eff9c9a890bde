// The machine code of a kernel and of all that it calls, with the PTX instruction that each part comes from.
#pragma once

#include <optional>
#include <vector>

#include "sim/assembled/machine_instruction.hpp"
#include "sim/machine/kernel.hpp"

namespace warpchalk::assembled {

inline constexpr u32 no_index = ~u32{0};

struct PlacedInstruction : MachineInstruction {
    Pc pc = no_pc;  // What it was made for; none in a prologue, and in the assembler's own subroutines.
    // It makes the access of `pc`. One that does not is the assembler's own: a spill, a parameter, a saved register.
    bool is_ptx_access = false;
    s32 shift = 0;          // Of a merged access: where it starts, from the address of `pc`. Never above 0.
    u32 target = no_index;  // Of a branch or a call. None where the driver supplies the function.
};

struct MachineKernel {
    std::vector<PlacedInstruction> instructions;  // It starts at the first.
    std::vector<u32> functions;                   // Where each begins, in rising order.

    // What the assembler's own stores to local memory hold, each counted once, as `ptxas -v` reports it.
    u32 spill_bytes() const;
};

// Empty if the kernel's module has no listing: in a build as written, and in a recording of an earlier release.
std::optional<MachineKernel> read_machine_kernel(const Kernel& kernel);

}  // namespace warpchalk::assembled
