// What a job's processes use at one moment, as /proc tells it.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk {

struct JobUsage {
    u64 processes = 0;
    u64 threads = 0;
    u64 memory_bytes = 0;  // What is resident: the simulator reserves far more than it touches.
    u64 file_bytes = 0;    // In its folder, or deleted and still open.
    double processor_seconds = 0;
};

// To be called by the parent of the group's leader, which also adopts its orphans.
JobUsage usage_of(pid_t group, const std::string& folder);

u64 resident_bytes_of_this_process();

}  // namespace warpchalk
