// Hardware counters, through Nsight Compute's command line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/compare/gpu_results.hpp"

namespace warpchalk::gpu {

// A profiler takes some tens of milliseconds over each.
inline constexpr std::size_t most_launches_profiled = 200;

// For a user who may not read counters.
inline constexpr const char* permission_advice =
    "Run as root, or ask an administrator to put \"options nvidia NVreg_RestrictProfilingToAdminUsers=0\" in a file "
    "under /etc/modprobe.d and restart. A container needs --cap-add=SYS_ADMIN.";

// The words that come before the program to profile. Empty if `ncu` is not installed.
std::vector<std::string> profiler_command(std::size_t launches);

// Gives the first `launches` of the results their counters from what the profiler printed, or else says why not.
void add_profile(std::string_view output, std::size_t launches, compare::GpuResults& results);

}  // namespace warpchalk::gpu
