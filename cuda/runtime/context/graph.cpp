#include "cuda/runtime/context/graph.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "cuda/runtime/context/context.hpp"

namespace warpchalk::runtime {

std::span<const std::shared_ptr<CUgraph_st>> graphs_within(const Work& work) {
    if (const auto* child = std::get_if<ChildGraphWork>(&work)) return {&child->graph, 1};
    if (const auto* conditional = std::get_if<ConditionalWork>(&work)) return conditional->bodies;
    return {};
}

bool can_be_copied(const CUgraph_st& graph) {
    return std::ranges::all_of(
        graph.nodes, [](cudaGraphNode_t node) { return node_type_of(node->work) < cudaGraphNodeTypeMemAlloc; });
}

ChildGraphWork child_work(const CUgraph_st& graph) {
    require(can_be_copied(graph), cudaErrorNotSupported);
    ChildGraphWork work{graph.clone()};
    work.graph->is_child = true;
    return work;
}

std::vector<cudaGraphNode_t> nodes_of(const CUgraph_st& graph, const cudaGraphNode_t* nodes, std::size_t count) {
    require(nodes != nullptr || count == 0);
    for (cudaGraphNode_t node : std::span{nodes, count}) require(node_at(node).graph == &graph);
    return {nodes, nodes + count};
}

}  // namespace warpchalk::runtime

namespace runtime = warpchalk::runtime;

CUgraph_st::~CUgraph_st() {
    for (const CUgraphNode_st* node : nodes) runtime::context().nodes.forget(node);
}

CUgraphNode_st* CUgraph_st::add(runtime::Work work, std::vector<CUgraphNode_st*> dependencies) {
    for (CUgraphNode_st* dependency : dependencies) runtime::require(runtime::node_at(dependency).graph == this);
    runtime::require(std::set(dependencies.begin(), dependencies.end()).size() == dependencies.size());
    return nodes.emplace_back(
        runtime::context().nodes.add({std::move(work), runtime::current_site(), std::move(dependencies), this}));
}

void CUgraph_st::remove(CUgraphNode_st* node) {
    std::erase(nodes, node);
    for (CUgraphNode_st* other : nodes) std::erase(other->dependencies, node);
    runtime::context().nodes.remove(node);
}

std::shared_ptr<CUgraph_st> CUgraph_st::clone() const {
    auto copy = std::make_shared<CUgraph_st>();
    copy->conditions = conditions;
    std::unordered_map<const CUgraphNode_st*, CUgraphNode_st*> copies;
    for (const CUgraphNode_st* node : nodes) {
        CUgraphNode_st* twin =
            runtime::context().nodes.add({node->work, node->site, node->dependencies, copy.get(), node->identity});
        if (auto* child = std::get_if<runtime::ChildGraphWork>(&twin->work))
            *child = runtime::child_work(*child->graph);
        if (auto* conditional = std::get_if<runtime::ConditionalWork>(&twin->work))
            for (std::shared_ptr<CUgraph_st>& body : conditional->bodies) body = body->clone();
        copies[node] = copy->nodes.emplace_back(twin);
    }
    for (CUgraphNode_st* twin : copy->nodes) {
        for (CUgraphNode_st*& dependency : twin->dependencies) dependency = copies[dependency];
    }
    return copy;
}

CUgraphNode_st* CUgraph_st::copy_of(const CUgraphNode_st& original) const {
    for (CUgraphNode_st* node : nodes) {
        if (node->original == original.identity) return node;
        for (const std::shared_ptr<CUgraph_st>& inner : runtime::graphs_within(node->work))
            if (CUgraphNode_st* within = inner->copy_of(original)) return within;
    }
    return nullptr;
}

std::vector<const CUgraphNode_st*> CUgraph_st::in_order() const {
    std::unordered_map<const CUgraphNode_st*, std::vector<std::size_t>> dependents;
    std::vector<std::size_t> waiting(nodes.size());
    std::set<std::size_t> ready;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        for (const CUgraphNode_st* dependency : nodes[index]->dependencies) dependents[dependency].push_back(index);
        waiting[index] = nodes[index]->dependencies.size();
        if (waiting[index] == 0) ready.insert(index);
    }
    std::vector<const CUgraphNode_st*> order;
    while (!ready.empty()) {
        order.push_back(nodes[ready.extract(ready.begin()).value()]);
        for (const std::size_t dependent : dependents[order.back()]) {
            if (--waiting[dependent] == 0) ready.insert(dependent);
        }
    }
    return order;
}
