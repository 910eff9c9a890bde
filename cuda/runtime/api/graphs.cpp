// Graphs as wholes: their edges, and instantiating, updating and launching them.
#include <algorithm>

#include "cuda/runtime/api/entry.hpp"
#include "cuda/runtime/context/graph.hpp"
#include "cuda/runtime/context/streams.hpp"

namespace warpchalk::runtime {
namespace {

using NodeList = std::vector<cudaGraphNode_t>;

// Without a place for them, the caller is asking how many there are.
void hand_out(const NodeList& nodes, cudaGraphNode_t* place, size_t* count, cudaGraphEdgeData* edges = nullptr) {
    const size_t room = given(count);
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

void instantiate_graph(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
    if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0) refuse("Launching a graph from a kernel");
    graph_at(graph).in_order();
    given(executable) = handles<CUgraphExec_st>().add({graph->clone(), flags});
}

std::ptrdiff_t place_in_graph(cudaGraphNode_t node) {
    return std::ranges::find(node->graph->nodes, node) - node->graph->nodes.begin();
}

cudaGraphExecUpdateResultInfo compare_shapes(const CUgraph_st& old, const CUgraph_st& fresh) {
    if (old.nodes.size() != fresh.nodes.size()) return {cudaGraphExecUpdateErrorTopologyChanged};
    for (std::size_t index = 0; index < old.nodes.size(); ++index) {
        CUgraphNode_st* node = fresh.nodes[index];
        if (old.nodes[index]->work.index() != node->work.index())
            return {cudaGraphExecUpdateErrorNodeTypeChanged, node};
        if (!std::ranges::equal(old.nodes[index]->dependencies, node->dependencies, {}, place_in_graph,
                                place_in_graph)) {
            return {cudaGraphExecUpdateErrorTopologyChanged, node};
        }
    }
    return {cudaGraphExecUpdateSuccess};
}

}  // namespace

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
    return call([&] {
        require(flags == 0);
        given(graph) = publish_graph(std::make_shared<CUgraph_st>());
    });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
    return call([&] { given(clone) = publish_graph(graph_at(graph).clone()); });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original, cudaGraph_t clone) {
    return call([&] { given(node) = &graph_at(clone).copy_of(original); });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return call([&] { destroy_graph(graph); });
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
    return call([&] { instantiate_graph(executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
    return call([&] { instantiate_graph(executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
    return call([&] {
        given(parameters).result_out = cudaGraphInstantiateError;
        parameters->errNode_out = nullptr;
        instantiate_graph(executable, graph, parameters->flags);
        parameters->result_out = cudaGraphInstantiateSuccess;
    });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
    return call([&] { given(flags) = executable_at(executable).flags; });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* result) {
    return call([&] {
        const CUgraph_st& old = *executable_at(executable).graph;
        given(result) = compare_shapes(old, graph_at(graph));
        require(result->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
        const std::shared_ptr<CUgraph_st> fresh = graph->clone();
        for (std::size_t index = 0; index < old.nodes.size(); ++index) {
            old.nodes[index]->work = fresh->nodes[index]->work;
            old.nodes[index]->site = fresh->nodes[index]->site;
        }
    });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
    return call([&] {
        executable_at(executable);
        usable_stream(stream);
    });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    return call([&] { submit(ChildGraphWork{executable_at(executable).graph}, stream); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    return call([&] { handles<CUgraphExec_st>().remove(executable, cudaErrorInvalidValue); });
}
}

}  // namespace warpchalk::runtime
