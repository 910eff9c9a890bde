// The basic blocks of a kernel's machine code, and the ways between them.
#pragma once

#include <vector>

#include "sim/assembled/machine_kernel.hpp"

namespace warpchalk::assembled {

struct MachineGraph {
    struct Block {
        u32 begin = 0;
        u32 end = 0;
        u32 function = 0;             // Into MachineKernel::functions.
        std::vector<u32> successors;  // Within its function, as if a call returned at once.
        u32 loop_depth = 0;
        bool reachable = false;
    };

    explicit MachineGraph(const MachineKernel& code);

    u32 block_at(u32 instruction) const;

    std::vector<Block> blocks;  // In the order of the code.
    std::vector<u32> entries;   // By function.
};

}  // namespace warpchalk::assembled
