// An access by the host's own code, told to the simulation if it meets work that is pending.
#pragma once

#include "cuda/runtime/traps/touch.hpp"

namespace warpchalk::runtime {

// By the thread that made it, with the lock, while its stack still shows where.
void judge_host_access(const Touch& touch);

}  // namespace warpchalk::runtime
