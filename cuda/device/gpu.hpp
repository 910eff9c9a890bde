// The GPU that this process works on.
#pragma once

#include "cuda/device/ptx_rewriting.hpp"
#include "sim/compare/gpu_results.hpp"

namespace warpchalk::gpu {

struct Gpu {
    int device = 0;
    PtxTarget target;
    compare::Provenance origin;
};

// Makes its context current. Throws NoGpu, also for one that is too old, and InputError for a number that none has.
Gpu open_gpu(u32 number);

}  // namespace warpchalk::gpu
