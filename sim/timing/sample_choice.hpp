// Which blocks stand for a grid, and where in memory the whole launch works.
#pragma once

#include <map>
#include <vector>

#include "sim/timing/block_sampler.hpp"

namespace warpchalk::timing {

struct ArrayReach {
    Address begin = ~Address{0};
    Address end = 0;
    std::optional<double> unshared;  // As in a Footprint.
};

struct GridSample {
    std::vector<SampledBlock> blocks;       // Any first few of them are spread evenly over the grid.
    std::optional<SampledBlock> straggler;  // The grid's longest, if it is far longer than those.
    std::map<u32, ArrayReach> arrays;       // By allocation.
    std::vector<Idleness> idleness;
    u64 effort = 0;
};

// `together` blocks share an SM at a time.
GridSample sample_grid(const Launch& launch, GlobalMemory& memory, const assembled::MachineKernel& code, u64 together);

}  // namespace warpchalk::timing
