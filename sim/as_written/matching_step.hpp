// The window and `trace` show the real launch, so a step of its replay must be turned into one of its own.
#pragma once

#include "sim/machine/global_memory.hpp"
#include "sim/machine/kernel.hpp"

namespace warpchalk {

// The step at which the thread makes the same access on that line in `real`. Where the optimiser has removed the
// access, the thread's first step on the line; where it has removed the line, its first on the nearest one. Memory must
// be as it was before either launch. Each build is run for at most `budget` warp instructions.
StepName matching_step(const Launch& replay, const Launch& real, GlobalMemory& memory, StepName step, ThreadId thread,
                       const SourceLine& where, u64 budget);

}  // namespace warpchalk
