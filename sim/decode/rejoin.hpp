// Where lanes that part at a branch meet again: at its immediate post-dominator. As on hardware, a way out that only
// returns does not count, or one early `return` would keep the remaining lanes apart until the end.
#pragma once

#include "sim/decode/flow_graph.hpp"

namespace warpchalk {

// Sets OpInfo::rejoin and OpInfo::in_epilogue.
void find_rejoins(const FlowGraph& graph, Kernel& kernel);

}  // namespace warpchalk
