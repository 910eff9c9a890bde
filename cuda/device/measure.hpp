// Runs a recording on a real GPU. The work is done by a child process with a time limit, which is this executable
// again, so that a faulting kernel takes nothing with it.
#pragma once

#include <span>
#include <string>

#include "sim/base/error.hpp"
#include "sim/compare/gpu_results.hpp"
#include "sim/model/run_control.hpp"

namespace warpchalk::gpu {

// Its message is a clause: "no NVIDIA driver is installed".
class NoGpu : public Unsupported {
public:
    using Unsupported::Unsupported;
};

struct MeasureOptions {
    u32 device = 0;
    RunControl control;  // Its timeout is for one launch, on the simulator and on the GPU.
};

// Cheap, and so no promise of a GPU.
bool driver_is_installed();

// The recording is simulated first, and a launch that does not end there is not sent. Counters are read if `ncu` is
// installed and allowed. Throws NoGpu, InputError for a wrong device, and Unsupported if the child dies.
compare::GpuResults measure(const Recording& recording, const MeasureOptions& options);

// For sizes that are too large to simulate. The launches are warmed up and then repeated, on the same memory. The
// result has one launch, with the median time of them all together.
compare::GpuResults time_launches(const Recording& recording, const MeasureOptions& options);

// An executable that measures must pass the arguments after this one to `run_child`, and exit with what that gives.
inline constexpr const char* child_argument = "--gpu-child";
int run_child(std::span<const std::string> arguments);

}  // namespace warpchalk::gpu
