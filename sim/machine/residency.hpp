// How many blocks of a launch one SM holds at once.
#pragma once

#include <algorithm>

#include "sim/model/machine.hpp"

namespace warpchalk {

// The blocks that each resource has room for.
struct Residency {
    u64 by_block_places = 0;
    u64 by_threads = 0;
    u64 by_shared_memory = 0;
    u64 by_registers = 0;

    u64 blocks() const { return std::min({by_block_places, by_threads, by_shared_memory, by_registers}); }
};

inline constexpr u64 shared_granule = 128;

// What a block takes of its SM's shared memory, with the part that the driver keeps.
inline u64 shared_footprint(u64 shared_bytes) {
    constexpr u64 reserved_shared = 1024;
    return round_up(shared_bytes + reserved_shared, shared_granule);
}

// Each of an SM's four schedulers has a quarter of its registers, and gives them to whole warps, 8 a thread at a time.
inline u64 threads_with_registers(const Limits& limits, u32 registers) {
    constexpr u64 threads_across_schedulers = u64{4} * 32;
    const u64 granted = round_up(std::max(registers, 1U), 8);
    return limits.registers_per_multiprocessor / granted / threads_across_schedulers * threads_across_schedulers;
}

// `block_threads` is at least 1. `shared_bytes` are static and dynamic together. `registers` are 0 if not known.
inline Residency residency_of(const Machine& machine, u64 block_threads, u64 shared_bytes, u32 registers) {
    const Limits& limits = machine.limits;
    const u64 threads = round_up(block_threads, machine.warp_size);
    return {limits.blocks_per_multiprocessor, limits.threads_per_multiprocessor / threads,
            limits.shared_bytes_per_multiprocessor / shared_footprint(shared_bytes),
            threads_with_registers(limits, registers) / threads};
}

}  // namespace warpchalk
