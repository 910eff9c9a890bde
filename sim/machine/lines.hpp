// Where a warp leaves a line of the source, which makes a step and, under some schedules, ends its turn.
#pragma once

#include "sim/machine/warp.hpp"

namespace warpchalk {

// Of an instruction that is not the last of its function.
LineEnd line_end_of(const Kernel& kernel, Pc pc);

// The warp has executed the instruction at `pc` in this frame, and stands at its next.
bool has_left_line(const Kernel& kernel, const Warp& warp, u32 frame, Pc pc);

// How many instructions from `pc` on, and at most `most`, go straight to another one of the same line.
u64 run_within_line(const Kernel& kernel, Pc pc, u64 most);

}  // namespace warpchalk
