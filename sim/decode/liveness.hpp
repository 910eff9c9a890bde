// Which registers a thread may read before it has written them.
#pragma once

#include "sim/decode/flow_graph.hpp"

namespace warpchalk {

// Frames are reused, so these must be cleared: otherwise a result could depend on which block ran before.
std::vector<Slot> live_on_entry(const FlowGraph& graph, const Kernel& kernel);

}  // namespace warpchalk
