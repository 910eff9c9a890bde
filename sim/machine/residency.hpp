// How many blocks of a launch one SM holds at once. PTX does not say how many registers a kernel takes, so they never
// limit it.
#pragma once

#include <algorithm>

#include "sim/model/machine.hpp"

namespace warpchalk {

// The blocks that each resource has room for.
struct Residency {
    u64 by_block_places = 0;
    u64 by_threads = 0;
    u64 by_shared_memory = 0;

    u64 blocks() const { return std::min({by_block_places, by_threads, by_shared_memory}); }
};

inline constexpr u64 shared_granule = 128;

// What a block takes of its SM's shared memory, with the part that the driver keeps.
inline u64 shared_footprint(u64 shared_bytes) {
    constexpr u64 reserved_shared = 1024;
    return round_up(shared_bytes + reserved_shared, shared_granule);
}

// `block_threads` is at least 1. `shared_bytes` are static and dynamic together.
inline Residency residency_of(const Machine& machine, u64 block_threads, u64 shared_bytes) {
    const Limits& limits = machine.limits;
    return {limits.blocks_per_multiprocessor,
            limits.threads_per_multiprocessor / round_up(block_threads, machine.warp_size),
            limits.shared_bytes_per_multiprocessor / shared_footprint(shared_bytes)};
}

}  // namespace warpchalk
