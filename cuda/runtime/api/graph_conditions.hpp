// Conditional nodes. A handle is the address of four bytes on the device, which cudaGraphSetConditional writes.
#pragma once

#include "cuda/runtime/api/entry.hpp"

namespace warpchalk::runtime {

// With empty bodies.
ConditionalWork conditional_node_work(const cudaConditionalNodeParams& parameters);
// The array lives as long as the node does.
cudaGraph_t* hand_out_bodies(CUgraphNode_st& node);

}  // namespace warpchalk::runtime
