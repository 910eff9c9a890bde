// Adding nodes to a graph, and changing what they do, before or after it is instantiated.
#include "cuda/runtime/api/entry.hpp"
#include "cuda/runtime/api/graph_conditions.hpp"
#include "cuda/runtime/api/graph_memory.hpp"
#include "cuda/runtime/context/graph_update.hpp"

namespace warpchalk::runtime {
namespace {

// Where a new node goes.
struct NodePlace {
    cudaGraphNode_t* result;
    cudaGraph_t graph;
    const cudaGraphNode_t* after;
    size_t count;

    void add(Work work) const {
        require(result != nullptr && (after != nullptr || count == 0));
        *result = graph_at(graph).add(std::move(work), {after, after + count});
    }
};

// Parameters do not say whether a launch is cooperative, so a node stays as it was.
Work like_node(const CUgraphNode_st& node, Work work) {
    const auto* old = std::get_if<KernelWork>(&node.work);
    if (auto* kernel = std::get_if<KernelWork>(&work); kernel != nullptr && old != nullptr && old->launch.cooperative) {
        kernel->launch.cooperative = true;
        check_shape(*kernel);
    }
    return work;
}

void update_work(CUgraphNode_st& node, Work work) {
    update_node(node, like_node(node, std::move(work)));
}

void replace_work(CUgraphNode_st& node, Work work) {
    require(node.work.index() == work.index() && node_type_of(work) < cudaGraphNodeTypeMemAlloc);
    node.work = like_node(node, std::move(work));
    node.site = current_site();
}

CUgraphNode_st& node_in(cudaGraphExec_t executable, cudaGraphNode_t original) {
    return given(context().executables.at(executable).graph->copy_of(node_at(original)));
}

// Only kernels, copies and memsets can be switched off.
bool& switch_of(cudaGraphExec_t executable, cudaGraphNode_t original) {
    CUgraphNode_st& node = node_in(executable, original);
    require(node_type_of(node.work) <= cudaGraphNodeTypeMemset);
    return node.enabled;
}

template <typename Kind>
Kind& work_of(cudaGraphNode_t node) {
    return given(std::get_if<Kind>(&node_at(node).work));
}

template <typename Parameters>
KernelWork kernel_node_work(const Parameters& p) {
    if (p.extra != nullptr) refuse("A kernel node with its arguments in `extra`");
    KernelWork work = kernel_work(p.func, p.gridDim, p.blockDim, p.kernelParams, p.sharedMemBytes);
    check_shape(work);
    return work;
}

CopyWork copy_node_work(const CopyWork& copy) {
    require(!copy.extent.empty());
    check_copy_ahead(copy);
    return copy;
}

CopyWork box_node_work(const cudaMemcpy3DParms& parameters) {
    CopyWork copy = copy_node_work(box_copy(parameters));
    copy.as_given = parameters;
    copy.as_given->srcPtr.xsize = copy.as_given->dstPtr.xsize = 0;  // The driver has no use for these.
    return copy;
}

template <typename Kind>
Kind event_node_work(cudaEvent_t event) {
    require(context().events.has(event));
    return {event};
}

template <typename Parameters>
FillWork fill_node_work(const Parameters& p) {
    require(p.elementSize == 1 || p.elementSize == 2 || p.elementSize == 4);
    const FillWork fill{
        {address_of(p.dst), p.pitch}, {checked_product(p.width, p.elementSize), p.height}, p.value, p.elementSize};
    require(!fill.extent.empty() && fill.to.address % p.elementSize == 0);
    require(fill.extent.is_one_row() || p.pitch % p.elementSize == 0);
    check_fill_ahead(fill);
    return fill;
}

template <typename Parameters>
HostWork host_node_work(const Parameters& p) {
    require(p.fn != nullptr);
    return {p.fn, p.userData};
}

Work any_node_work(cudaGraphNodeParams& p) {
    switch (p.type) {
        case cudaGraphNodeTypeKernel:
            return kernel_node_work(p.kernel);
        case cudaGraphNodeTypeMemcpy:
            return box_node_work(p.memcpy.copyParams);
        case cudaGraphNodeTypeMemset:
            return fill_node_work(p.memset);
        case cudaGraphNodeTypeHost:
            return host_node_work(p.host);
        case cudaGraphNodeTypeGraph:
            return child_work(graph_at(p.graph.graph));
        case cudaGraphNodeTypeEmpty:
            return EmptyWork{};
        case cudaGraphNodeTypeWaitEvent:
            return event_node_work<WaitWork>(p.eventWait.event);
        case cudaGraphNodeTypeEventRecord:
            return event_node_work<RecordWork>(p.eventRecord.event);
        case cudaGraphNodeTypeMemAlloc:
            return allocation_node_work(p.alloc.poolProps, p.alloc.bytesize, p.alloc.dptr);
        case cudaGraphNodeTypeMemFree:
            return free_node_work(p.free.dptr);
        case cudaGraphNodeTypeConditional:
            return conditional_node_work(p.conditional);
        default:
            require(static_cast<unsigned>(p.type) < cudaGraphNodeTypeCount);
            refuse("A semaphore node of a graph");
    }
}

cudaKernelNodeParams describe_kernel_node(cudaGraphNode_t node) {
    auto& [function, launch, shared_bytes] = work_of<KernelWork>(node);
    node->argument_pointers.clear();
    for (const KernelParameter& parameter : modules().kernel(*modules().find_kernel(function)).parameters) {
        node->argument_pointers.push_back(launch.arguments.data() + parameter.offset);
    }
    return {const_cast<void*>(function),
            {launch.grid.x, launch.grid.y, launch.grid.z},
            {launch.block.x, launch.block.y, launch.block.z},
            static_cast<unsigned>(shared_bytes),
            node->argument_pointers.data()};
}

cudaMemcpy3DParms describe_copy_node(const CopyWork& copy) {
    if (copy.as_given) return *copy.as_given;
    const auto pitched = [&](const Rows& rows) {
        return cudaPitchedPtr{pointer_to(rows.address), copy.extent.is_one_row() ? 0 : rows.pitch, 0,
                              rows.pitch != 0 ? rows.slice_pitch / rows.pitch : 0};
    };
    return {.srcPtr = pitched(copy.from),
            .dstPtr = pitched(copy.to),
            .extent = {copy.extent.width, copy.extent.height, copy.extent.depth},
            .kind = copy.kind};
}

}  // namespace

extern "C" {

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* parameters) {
    return call([&] { NodePlace{node, graph, after, count}.add(kernel_node_work(given(parameters))); });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* parameters) {
    return call([&] { replace_work(node_at(node), kernel_node_work(given(parameters))); });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
    return call([&] { update_work(node_in(executable, node), kernel_node_work(given(parameters))); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* parameters) {
    return call([&] { NodePlace{node, graph, after, count}.add(box_node_work(given(parameters))); });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* parameters) {
    return call([&] { replace_work(node_at(node), box_node_work(given(parameters))); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* parameters) {
    return call([&] { update_work(node_in(executable, node), box_node_work(given(parameters))); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, void* to, const void* from, size_t size, cudaMemcpyKind kind) {
    return call([&] { NodePlace{node, graph, after, count}.add(copy_node_work(linear_copy(to, from, size, kind))); });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from, size_t size,
                                           cudaMemcpyKind kind) {
    return call([&] { replace_work(node_at(node), copy_node_work(linear_copy(to, from, size, kind))); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node, void* to,
                                               const void* from, size_t size, cudaMemcpyKind kind) {
    return call([&] { update_work(node_in(executable, node), copy_node_work(linear_copy(to, from, size, kind))); });
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                           size_t count, const void* symbol, const void* from, size_t size,
                                           size_t offset, cudaMemcpyKind kind) {
    return call([&] {
        NodePlace{node, graph, after, count}.add(copy_node_work(copy_to_symbol(symbol, from, size, offset, kind)));
    });
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol, const void* from,
                                                 size_t size, size_t offset, cudaMemcpyKind kind) {
    return call([&] { replace_work(node_at(node), copy_node_work(copy_to_symbol(symbol, from, size, offset, kind))); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                     const void* symbol, const void* from, size_t size, size_t offset,
                                                     cudaMemcpyKind kind) {
    return call([&] {
        update_work(node_in(executable, node), copy_node_work(copy_to_symbol(symbol, from, size, offset, kind)));
    });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                             size_t count, void* to, const void* symbol, size_t size, size_t offset,
                                             cudaMemcpyKind kind) {
    return call([&] {
        NodePlace{node, graph, after, count}.add(copy_node_work(copy_from_symbol(to, symbol, size, offset, kind)));
    });
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to, const void* symbol, size_t size,
                                                   size_t offset, cudaMemcpyKind kind) {
    return call([&] { replace_work(node_at(node), copy_node_work(copy_from_symbol(to, symbol, size, offset, kind))); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node, void* to,
                                                       const void* symbol, size_t size, size_t offset,
                                                       cudaMemcpyKind kind) {
    return call([&] {
        update_work(node_in(executable, node), copy_node_work(copy_from_symbol(to, symbol, size, offset, kind)));
    });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* parameters) {
    return call([&] { NodePlace{node, graph, after, count}.add(fill_node_work(given(parameters))); });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* parameters) {
    return call([&] { replace_work(node_at(node), fill_node_work(given(parameters))); });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* parameters) {
    return call([&] { update_work(node_in(executable, node), fill_node_work(given(parameters))); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* parameters) {
    return call([&] { NodePlace{node, graph, after, count}.add(host_node_work(given(parameters))); });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* parameters) {
    return call([&] { replace_work(node_at(node), host_node_work(given(parameters))); });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* parameters) {
    return call([&] { update_work(node_in(executable, node), host_node_work(given(parameters))); });
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData* /*edges*/, size_t count, cudaGraphNodeParams* parameters) {
    return call([&] {
        NodePlace{node, graph, after, count}.add(any_node_work(given(parameters)));
        if (parameters->type == cudaGraphNodeTypeConditional)
            parameters->conditional.phGraph_out = hand_out_bodies(**node);
    });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, cudaMemAllocNodeParams* parameters) {
    return call([&] {
        cudaMemAllocNodeParams& p = given(parameters);
        NodePlace{node, graph, after, count}.add(allocation_node_work(p.poolProps, p.bytesize, p.dptr));
    });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                    size_t count, void* pointer) {
    return call([&] { NodePlace{node, graph, after, count}.add(free_node_work(pointer)); });
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* parameters) {
    return call([&] {
        const AllocateWork& work = work_of<AllocateWork>(node);
        given(parameters) = {
            .poolProps = device_pool_properties, .bytesize = work.size, .dptr = pointer_to(work.address)};
    });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
    return call([&] { given(static_cast<void**>(pointer)) = pointer_to(work_of<FreeWork>(node).address); });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* parameters) {
    return call([&] { replace_work(node_at(node), any_node_work(given(parameters))); });
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       cudaGraphNodeParams* parameters) {
    return call([&] { update_work(node_in(executable, node), any_node_work(given(parameters))); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  size_t count) {
    return call([&] { NodePlace{node, graph, after, count}.add(EmptyWork{}); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       size_t count, cudaGraph_t child) {
    return call([&] { NodePlace{node, graph, after, count}.add(child_work(graph_at(child))); });
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node, cudaGraph_t child) {
    return call([&] { update_work(node_in(executable, node), child_work(graph_at(child))); });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                        size_t count, cudaEvent_t event) {
    return call([&] { NodePlace{node, graph, after, count}.add(event_node_work<RecordWork>(event)); });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                      size_t count, cudaEvent_t event) {
    return call([&] { NodePlace{node, graph, after, count}.add(event_node_work<WaitWork>(event)); });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
    return call([&] { given(event) = work_of<RecordWork>(node).event; });
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
    return call([&] { replace_work(node_at(node), event_node_work<RecordWork>(event)); });
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node, cudaEvent_t event) {
    return call([&] { update_work(node_in(executable, node), event_node_work<RecordWork>(event)); });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
    return call([&] { given(event) = work_of<WaitWork>(node).event; });
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
    return call([&] { replace_work(node_at(node), event_node_work<WaitWork>(event)); });
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node, cudaEvent_t event) {
    return call([&] { update_work(node_in(executable, node), event_node_work<WaitWork>(event)); });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
    return call([&] { given(type) = node_type_of(node_at(node).work); });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
    return call([&] { given(parameters) = describe_kernel_node(node); });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
    return call([&] { given(parameters) = describe_copy_node(work_of<CopyWork>(node)); });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
    return call([&] {
        const auto& [to, extent, value, size] = work_of<FillWork>(node);
        given(parameters) = {pointer_to(to.address), to.pitch, value, size, extent.width / size, extent.height};
    });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
    return call([&] { given(parameters) = {work_of<HostWork>(node).function, work_of<HostWork>(node).data}; });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* graph) {
    return call([&] { given(graph) = context().graphs.share(work_of<ChildGraphWork>(node).graph); });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned enabled) {
    return call([&] { switch_of(executable, node) = enabled != 0; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned* enabled) {
    return call([&] { given(enabled) = switch_of(executable, node) ? 1 : 0; });
}
}

}  // namespace warpchalk::runtime
