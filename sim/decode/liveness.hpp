// Which registers a thread may read before it has written them, and which it never reads.
#pragma once

#include "sim/decode/flow_graph.hpp"

namespace warpchalk {

// Frames are reused, so these must be cleared: otherwise a result could depend on which block ran before.
std::vector<Slot> live_on_entry(const FlowGraph& graph, const Kernel& kernel);

// Sets Op::is_unread for the instructions of one function.
void find_unread_results(Kernel& kernel, Pc begin, Pc end);

}  // namespace warpchalk
