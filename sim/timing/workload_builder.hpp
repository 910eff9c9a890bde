// From sampled blocks to what they ask of an SM.
#pragma once

#include "sim/assembled/machine_path.hpp"
#include "sim/timing/block_sampler.hpp"
#include "sim/timing/workload.hpp"

namespace warpchalk::timing {

// What is worked out once for a kernel.
struct KernelCode {
    KernelCode(const Kernel& kernel, assembled::MachineKernel listing)
        : machine_code(std::move(listing)),
          paths(kernel, machine_code),
          timed(std::make_shared<TimedCode>(time_code(kernel, machine_code, timing_of(kernel.program->machine())))) {}

    assembled::MachineKernel machine_code;
    assembled::PathFinder paths;
    std::shared_ptr<const TimedCode> timed;
};

Occupancy occupancy_of(const Launch& launch);

// Memory is left as it was. Null if no block gets anywhere by itself.
std::shared_ptr<const Workload> sample_workload(const Launch& launch, GlobalMemory& memory, KernelCode& code);

}  // namespace warpchalk::timing
