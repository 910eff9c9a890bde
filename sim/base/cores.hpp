#pragma once

#include <sched.h>

#include "sim/base/types.hpp"

namespace warpchalk {

// Those that this process may run on, which under Slurm or taskset are fewer than the computer has.
inline u32 usable_cores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<u32>(CPU_COUNT(&cores)) : 1;
}

}  // namespace warpchalk
