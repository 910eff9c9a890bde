// Counts for loops that the assembler has reshaped.
//
// It unrolls a loop into one of several trips at a time, followed by shorter pieces for the rest, and the lanes meet
// after each. So lanes with different numbers of trips make their last accesses in other company than in the PTX. Each
// access is counted as usual, and the loop's branch then moves such lanes to the request that they belong to.
// The branch also counts a load that was lifted out of the loop, once.
#pragma once

#include "sim/assembled/machine_kernel.hpp"

namespace warpchalk::assembled {

inline constexpr u32 assembled_warp_size = 32;

// Has a load or a store counted as if it had this width; with 0, not at all.
void count_with_width(Kernel& kernel, Pc pc, u32 width);

void count_loops_as_assembled(Kernel& kernel, const MachineKernel& code);

// Of an instruction that has just been executed: whether it is a loop's branch that changes the counts of accesses.
bool counts_accesses(const Op& op, Registers registers);

}  // namespace warpchalk::assembled
