// Adding nodes to a graph, and changing what they do, before or after it is instantiated.
#include "cuda/runtime/api/entry.hpp"
#include "cuda/runtime/context/graph.hpp"
#include "cuda/runtime/context/memory.hpp"
#include "cuda/runtime/context/modules.hpp"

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

void replace_work(CUgraphNode_st& node, Work work) {
    require(node.work.index() == work.index());
    node.work = std::move(work);
    node.site = current_site();
}

CUgraphNode_st& node_in(cudaGraphExec_t executable, cudaGraphNode_t original) {
    return executable_at(executable).graph->copy_of(original);
}

template <typename Kind>
Kind& work_of(cudaGraphNode_t node) {
    return given(std::get_if<Kind>(&node_at(node).work));
}

template <typename Parameters>
KernelWork kernel_node_work(const Parameters& p) {
    if (p.extra != nullptr) refuse("A kernel node with its arguments in `extra`");
    return kernel_work(p.func, p.gridDim, p.blockDim, p.kernelParams, p.sharedMemBytes);
}

template <typename Parameters>
FillWork fill_node_work(const Parameters& p) {
    require(p.elementSize == 1 || p.elementSize == 2 || p.elementSize == 4);
    return {{address_of(p.dst), p.pitch}, {checked_product(p.width, p.elementSize), p.height}, p.value, p.elementSize};
}

template <typename Parameters>
HostWork host_node_work(const Parameters& p) {
    require(p.fn != nullptr);
    return {p.fn, p.userData};
}

Work any_node_work(const cudaGraphNodeParams& p) {
    switch (p.type) {
        case cudaGraphNodeTypeKernel:
            return kernel_node_work(p.kernel);
        case cudaGraphNodeTypeMemcpy:
            return box_copy(p.memcpy.copyParams);
        case cudaGraphNodeTypeMemset:
            return fill_node_work(p.memset);
        case cudaGraphNodeTypeHost:
            return host_node_work(p.host);
        case cudaGraphNodeTypeGraph:
            return ChildGraphWork{graph_at(p.graph.graph).clone()};
        case cudaGraphNodeTypeEmpty:
            return EmptyWork{};
        case cudaGraphNodeTypeWaitEvent:
            return WaitWork{p.eventWait.event};
        case cudaGraphNodeTypeEventRecord:
            return RecordWork{p.eventRecord.event};
        default:
            refuse("A conditional, allocation or semaphore node of a graph");
    }
}

cudaKernelNodeParams describe_kernel_node(cudaGraphNode_t node) {
    auto& [function, launch] = work_of<KernelWork>(node);
    node->argument_pointers.clear();
    for (const KernelParameter& parameter : modules().kernel(*modules().find_kernel(function)).parameters) {
        node->argument_pointers.push_back(launch.arguments.data() + parameter.offset);
    }
    return {const_cast<void*>(function),
            {launch.grid.x, launch.grid.y, launch.grid.z},
            {launch.block.x, launch.block.y, launch.block.z},
            launch.dynamic_shared_bytes,
            node->argument_pointers.data()};
}

cudaMemcpy3DParms describe_copy_node(const CopyWork& copy) {
    const auto pitched = [&](const Rows& rows) {
        return cudaPitchedPtr{pointer_to(rows.address), rows.pitch, copy.extent.width,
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
    return call([&] { replace_work(node_in(executable, node), kernel_node_work(given(parameters))); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* parameters) {
    return call([&] { NodePlace{node, graph, after, count}.add(box_copy(given(parameters))); });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* parameters) {
    return call([&] { replace_work(node_at(node), box_copy(given(parameters))); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* parameters) {
    return call([&] { replace_work(node_in(executable, node), box_copy(given(parameters))); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, void* to, const void* from, size_t size, cudaMemcpyKind kind) {
    return call([&] { NodePlace{node, graph, after, count}.add(linear_copy(to, from, size, kind)); });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from, size_t size,
                                           cudaMemcpyKind kind) {
    return call([&] { replace_work(node_at(node), linear_copy(to, from, size, kind)); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node, void* to,
                                               const void* from, size_t size, cudaMemcpyKind kind) {
    return call([&] { replace_work(node_in(executable, node), linear_copy(to, from, size, kind)); });
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                           size_t count, const void* symbol, const void* from, size_t size,
                                           size_t offset, cudaMemcpyKind kind) {
    return call([&] { NodePlace{node, graph, after, count}.add(copy_to_symbol(symbol, from, size, offset, kind)); });
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol, const void* from,
                                                 size_t size, size_t offset, cudaMemcpyKind kind) {
    return call([&] { replace_work(node_at(node), copy_to_symbol(symbol, from, size, offset, kind)); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                     const void* symbol, const void* from, size_t size, size_t offset,
                                                     cudaMemcpyKind kind) {
    return call([&] { replace_work(node_in(executable, node), copy_to_symbol(symbol, from, size, offset, kind)); });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                             size_t count, void* to, const void* symbol, size_t size, size_t offset,
                                             cudaMemcpyKind kind) {
    return call([&] { NodePlace{node, graph, after, count}.add(copy_from_symbol(to, symbol, size, offset, kind)); });
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to, const void* symbol, size_t size,
                                                   size_t offset, cudaMemcpyKind kind) {
    return call([&] { replace_work(node_at(node), copy_from_symbol(to, symbol, size, offset, kind)); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node, void* to,
                                                       const void* symbol, size_t size, size_t offset,
                                                       cudaMemcpyKind kind) {
    return call([&] { replace_work(node_in(executable, node), copy_from_symbol(to, symbol, size, offset, kind)); });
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
    return call([&] { replace_work(node_in(executable, node), fill_node_work(given(parameters))); });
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
    return call([&] { replace_work(node_in(executable, node), host_node_work(given(parameters))); });
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData* /*edges*/, size_t count, cudaGraphNodeParams* parameters) {
    return call([&] { NodePlace{node, graph, after, count}.add(any_node_work(given(parameters))); });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* parameters) {
    return call([&] { replace_work(node_at(node), any_node_work(given(parameters))); });
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       cudaGraphNodeParams* parameters) {
    return call([&] { replace_work(node_in(executable, node), any_node_work(given(parameters))); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  size_t count) {
    return call([&] { NodePlace{node, graph, after, count}.add(EmptyWork{}); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       size_t count, cudaGraph_t child) {
    return call([&] { NodePlace{node, graph, after, count}.add(ChildGraphWork{graph_at(child).clone()}); });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                        size_t count, cudaEvent_t event) {
    return call([&] { NodePlace{node, graph, after, count}.add(RecordWork{event}); });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                      size_t count, cudaEvent_t event) {
    return call([&] { NodePlace{node, graph, after, count}.add(WaitWork{event}); });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
    return call([&] { given(type) = static_cast<cudaGraphNodeType>(node_at(node).work.index()); });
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
    return call([&] { given(graph) = publish_graph(work_of<ChildGraphWork>(node).graph); });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned enabled) {
    return call([&] { node_in(executable, node).enabled = enabled != 0; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned* enabled) {
    return call([&] { given(enabled) = node_in(executable, node).enabled ? 1 : 0; });
}
}

}  // namespace warpchalk::runtime
