// One resident block's state, as a copyable value.
#pragma once

#include <array>
#include <vector>

#include "sim/machine/warp.hpp"

namespace warpchalk {

struct Barrier {
    u32 arrived = 0;   // Threads.
    u32 expected = 0;  // 0: every thread that has not exited.
    u32 padding = 0;   // Lanes that the arrived warps lack: a barrier with a count counts whole warps.
    u32 votes = 0;     // For `bar.red`.
};

struct Block {
    static constexpr u32 barrier_count = 16;

    u64 index = 0;  // Linear, in the grid.
    Dim3 coordinates;
    u32 place = 0;  // Among the blocks that are resident together.
    u32 live_threads = 0;
    std::vector<Warp> warps;
    AlignedBytes shared;
    std::array<Barrier, barrier_count> barriers{};
    u32 busy_barriers = 0;  // A bit for each that has arrivals.
};

}  // namespace warpchalk
