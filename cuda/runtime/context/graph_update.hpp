// What may change in a graph once it is instantiated: what its nodes work on, but not its shape.
#pragma once

#include "cuda/runtime/context/graph.hpp"

namespace warpchalk::runtime {

// Gives each node of `graph` the work of its counterpart in `model`. If that fails, it changes nothing.
cudaGraphExecUpdateResultInfo update_graph(CUgraph_st& graph, const CUgraph_st& model);

// Fails the call if the node cannot take the work.
void update_node(CUgraphNode_st& node, Work work);

}  // namespace warpchalk::runtime
