// The basic blocks of one decoded function.
#pragma once

#include <vector>

#include "sim/machine/kernel.hpp"

namespace warpchalk {

struct FlowGraph {
    struct Node {
        Pc begin = 0;
        Pc end = 0;
        std::vector<u32> successors;
        bool leaves = false;  // It may return or exit.
    };

    FlowGraph(const Kernel& kernel, u32 function);

    u32 node_at(Pc pc) const;

    std::vector<Node> nodes;  // In the order of the code; the first is the entry.
};

}  // namespace warpchalk
