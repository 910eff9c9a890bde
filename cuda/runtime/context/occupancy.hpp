// What a kernel may ask of an H100. PTX does not say how many registers a kernel takes, so they never limit it.
#pragma once

#include "cuda/runtime/context/modules.hpp"

namespace warpchalk::runtime {

struct KernelLimits {
    static constexpr u32 assumed_registers = 32;

    u32 threads = 0;
    u32 static_shared = 0;
    u32 dynamic_shared = 0;

    u32 blocks_per_multiprocessor(u64 block_threads, u64 dynamic_shared_bytes) const;
};

KernelLimits limits_of(const KernelHandle& handle);

}  // namespace warpchalk::runtime
