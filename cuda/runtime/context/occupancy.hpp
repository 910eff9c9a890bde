// What a kernel may ask of an H100.
#pragma once

#include "cuda/runtime/context/modules.hpp"

namespace warpchalk::runtime {

struct KernelLimits {
    u32 threads = 0;
    u32 registers = 0;
    u32 static_shared = 0;
    u32 dynamic_shared = 0;
    u32 preferred_shared_percent = 100;  // Of an SM's memory. The rest is cache.

    // Whether the program has allowed it more shared memory than a kernel gets unasked.
    bool has_opted_in() const;
    // What an SM sets aside as shared memory: the least size that it offers which meets the wish and holds one block.
    u64 carve_out(u64 dynamic_shared_bytes) const;
    u32 blocks_per_multiprocessor(u64 block_threads, u64 dynamic_shared_bytes) const;
    u64 dynamic_shared_for(u32 blocks) const;
};

KernelLimits limits_of(const KernelHandle& handle);
// The PTX names of those that have opted in, among the kernels that this one could launch.
std::vector<std::string> opted_in_kernels_beside(const void* function);

}  // namespace warpchalk::runtime
