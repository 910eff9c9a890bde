// Memory that a graph allocates and frees. Not modelled: two nodes never share an address.
#pragma once

#include "cuda/runtime/api/entry.hpp"

namespace warpchalk::runtime {

inline constexpr cudaMemPoolProps device_pool_properties{.allocType = cudaMemAllocationTypePinned,
                                                         .location = {cudaMemLocationTypeDevice, 0}};

// Sets `pointer` to the address that each launch will allocate.
AllocateWork allocation_node_work(const cudaMemPoolProps& properties, u64 size, void*& pointer);
FreeWork free_node_work(void* pointer);

// Before a launch: frees what the last one left, if it was instantiated for that. Fails the call if the graph would
// allocate what is allocated, or free what is not.
void prepare_graph_memory(const CUgraphExec_st& executable, cudaStream_t stream);

}  // namespace warpchalk::runtime
