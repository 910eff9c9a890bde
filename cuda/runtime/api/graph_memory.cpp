#include "cuda/runtime/api/graph_memory.hpp"

#include <set>

namespace warpchalk::runtime {
namespace {

bool is_peak_of_graph_memory(cudaGraphMemAttributeType attribute) {
    require(static_cast<unsigned>(attribute) <= cudaGraphMemAttrReservedMemHigh);
    return attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
}

}  // namespace

AllocateWork allocation_node_work(const cudaMemPoolProps& properties, u64 size, void*& pointer) {
    require(size != 0 && properties.allocType == cudaMemAllocationTypePinned && properties.handleTypes == 0);
    require(properties.location.type == cudaMemLocationTypeDevice && properties.location.id == 0);
    const HostCallSite& site = current_site();
    AllocateWork work{memory().plan_for_graph(size), size,
                      session().sources().allocation_name(site.call, site.callers)};
    pointer = pointer_to(work.address);
    return work;
}

FreeWork free_node_work(void* pointer) {
    if (!memory().starts_plan(address_of(pointer)))
        fail_with(cudaErrorInvalidValue,
                  {.kind = FindingKind::bad_free,
                   .message = current_site().call + " would make a graph free a pointer that no graph allocates.",
                   .advice = "Allocate it within the capture or the graph too, or free it outside."});
    return {address_of(pointer)};
}

void prepare_graph_memory(const CUgraphExec_st& executable, cudaStream_t stream) {
    if (can_be_copied(*executable.graph)) return;
    if (!context().backlog.empty()) refuse("A graph with allocations or conditions while a kernel waits for the host");
    std::set<Address> own;
    for (const CUgraphNode_st* node : executable.graph->in_order()) {
        if (const auto* allocate = std::get_if<AllocateWork>(&node->work)) {
            own.insert(allocate->address);
            if (memory().block_holding(allocate->address) == nullptr) continue;
            require((executable.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0);
            // The last launch may have been in another stream.
            issue(host::Wait{host::Awaited::event, executable.graph->finished}, stream_at(stream).id);
            submit(FreeWork{allocate->address}, stream);
        } else if (const auto* free = std::get_if<FreeWork>(&node->work)) {
            if (!own.contains(free->address) && memory().block_holding(free->address) == nullptr)
                refuse_free(free->address);
        }
    }
}

extern "C" {

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
    return call([&] {
        require_device_zero(device);
        const GraphMemory& graphs = memory().of_graphs();
        given(static_cast<u64*>(value)) = is_peak_of_graph_memory(attribute) ? graphs.peak_bytes : graphs.held_bytes;
    });
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
    return call([&] {
        require_device_zero(device);
        require(is_peak_of_graph_memory(attribute) && given(static_cast<const u64*>(value)) == 0);
        memory().of_graphs().peak_bytes = memory().of_graphs().held_bytes;
    });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
    return call([&] {
        require_device_zero(device);
        memory().of_graphs().held_bytes = memory().of_graphs().needed_bytes();
    });
}
}

}  // namespace warpchalk::runtime
