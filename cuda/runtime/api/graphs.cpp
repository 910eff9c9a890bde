// Graphs as wholes: their edges, and instantiating, updating and launching them.
#include <algorithm>
#include <set>

#include "cuda/runtime/api/entry.hpp"
#include "cuda/runtime/api/graph_memory.hpp"
#include "cuda/runtime/context/graph_update.hpp"

namespace warpchalk::runtime {
namespace {

using NodeList = std::vector<cudaGraphNode_t>;

// Without a place for them, the caller is asking how many there are.
void hand_out(const NodeList& nodes, cudaGraphNode_t* place, size_t* count, cudaGraphEdgeData* edges = nullptr) {
    const size_t room = given(count);
    require(place != nullptr ? room != 0 : edges == nullptr);
    *count = place != nullptr ? std::min(room, nodes.size()) : nodes.size();
    if (place == nullptr) return;
    std::fill(std::copy_n(nodes.begin(), *count, place), place + room, nullptr);
    if (edges != nullptr) std::fill_n(edges, room, cudaGraphEdgeData{});
}

NodeList nodes_after(const CUgraph_st& graph, cudaGraphNode_t dependency) {
    NodeList nodes = graph.nodes;
    std::erase_if(nodes, [&](cudaGraphNode_t node) {
        return dependency != nullptr ? std::ranges::count(node->dependencies, dependency) == 0
                                     : !node->dependencies.empty();
    });
    return nodes;
}

void change_edges(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t count, bool add) {
    graph_at(graph);
    require(count == 0 || (from != nullptr && to != nullptr));
    for (size_t each = 0; each < count; ++each) {
        require(node_at(from[each]).graph == graph && node_at(to[each]).graph == graph && from[each] != to[each]);
        NodeList& dependencies = to[each]->dependencies;
        require(add == (std::ranges::count(dependencies, from[each]) == 0));
        if (add) {
            dependencies.push_back(from[each]);
        } else {
            std::erase(dependencies, from[each]);
        }
    }
}

// Null if neither the graph nor a child of it has a cycle.
cudaGraphNode_t node_that_never_runs(const CUgraph_st& graph) {
    const std::vector<const CUgraphNode_st*> order = graph.in_order();
    const std::set reached(order.begin(), order.end());
    for (cudaGraphNode_t node : graph.nodes) {
        const auto has_cycle = [](const auto& inner) { return node_that_never_runs(*inner) != nullptr; };
        if (!reached.contains(node) || std::ranges::any_of(graphs_within(node->work), has_cycle)) return node;
    }
    return nullptr;
}

// Capturing a memset does not check where it goes.
void check_memsets(const CUgraph_st& graph) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the loop changes the original.
    const HostCallSite own_site = current_site();
    for (cudaGraphNode_t node : graph.nodes) {
        for (const std::shared_ptr<CUgraph_st>& inner : graphs_within(node->work)) check_memsets(*inner);
        if (const auto* fill = std::get_if<FillWork>(&node->work)) {
            set_current_site(node->site);
            check_fill_ahead(*fill);
        }
    }
    set_current_site(own_site);
}

void instantiate_graph(cudaGraphExec_t* executable, cudaGraph_t graph, cudaGraphInstantiateParams& parameters) {
    constexpr unsigned long long known_flags = cudaGraphInstantiateFlagAutoFreeOnLaunch |
                                               cudaGraphInstantiateFlagUpload | cudaGraphInstantiateFlagDeviceLaunch |
                                               cudaGraphInstantiateFlagUseNodePriority;
    const unsigned long long auto_free = parameters.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
    parameters.result_out = cudaGraphInstantiateError;
    parameters.errNode_out = nullptr;
    require(executable != nullptr && (parameters.flags & ~known_flags) == 0);
    require(!graph_at(graph).is_child, cudaErrorNotSupported);
    forbid_during_capture();
    if ((parameters.flags & cudaGraphInstantiateFlagDeviceLaunch) != 0) {
        require(auto_free == 0);
        refuse("Launching a graph from a kernel");
    }
    parameters.errNode_out = node_that_never_runs(*graph);
    if (parameters.errNode_out != nullptr) parameters.result_out = cudaGraphInstantiateInvalidStructure;
    require(parameters.errNode_out == nullptr);
    check_memsets(*graph);
    *executable = context().executables.add({graph->clone(), auto_free});
    parameters.result_out = cudaGraphInstantiateSuccess;
}

void instantiate_with_flags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
    require((flags & cudaGraphInstantiateFlagUpload) == 0);  // It needs a stream.
    cudaGraphInstantiateParams parameters{.flags = flags};
    instantiate_graph(executable, graph, parameters);
}

}  // namespace

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
    return call([&] {
        require(flags == 0);
        given(graph) = context().graphs.share(std::make_shared<CUgraph_st>());
    });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
    return call([&] {
        require(can_be_copied(graph_at(graph)), cudaErrorNotSupported);
        given(clone) = context().graphs.share(graph->clone());
    });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original, cudaGraph_t clone) {
    return call([&] { given(node) = &given(graph_at(clone).copy_of(node_at(original))); });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return call([&] {
        require(!graph_at(graph).is_child);
        context().graphs.remove(graph);
    });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
    return call([&] { node_at(node).graph->remove(node); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return call([&] { hand_out(graph_at(graph).nodes, nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return call([&] { hand_out(nodes_after(graph_at(graph), nullptr), nodes, count); });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                         size_t* count) {
    return call([&] { hand_out(node_at(node).dependencies, nodes, count, edges); });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                           size_t* count) {
    return call([&] { hand_out(nodes_after(*node_at(node).graph, node), nodes, count, edges); });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* edges,
                              size_t* count) {
    return call([&] {
        require((from == nullptr) == (to == nullptr));
        NodeList starts;
        NodeList ends;
        for (cudaGraphNode_t node : graph_at(graph).nodes) {
            starts.insert(starts.end(), node->dependencies.begin(), node->dependencies.end());
            ends.resize(starts.size(), node);
        }
        size_t room = given(count);
        hand_out(starts, from, &room);
        hand_out(ends, to, count, edges);
    });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* /*edges*/, size_t count) {
    return call([&] { change_edges(graph, from, to, count, true); });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* /*edges*/, size_t count) {
    return call([&] { change_edges(graph, from, to, count, false); });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
    return call([&] { instantiate_with_flags(executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
    return call([&] { instantiate_with_flags(executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
    return call([&] { instantiate_graph(executable, graph, given(parameters)); });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
    return call([&] { given(flags) = context().executables.at(executable).flags; });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* result) {
    return call([&] {
        const cudaGraphExecUpdateResultInfo outcome =
            update_graph(*context().executables.at(executable).graph, graph_at(graph));
        if (result != nullptr) *result = outcome;
        require(outcome.result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
    });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
    return call([&] {
        context().executables.at(executable);
        uncaptured_stream(stream);
    });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    return call([&] {
        const ChildGraphWork work{context().executables.at(executable).graph};
        uncaptured_stream(stream);
        prepare_graph_memory(*executable, stream);
        submit(work, stream);
    });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    return call([&] {
        context().executables.at(executable);
        forbid_during_capture();
        context().executables.remove(executable);
    });
}
}

}  // namespace warpchalk::runtime
