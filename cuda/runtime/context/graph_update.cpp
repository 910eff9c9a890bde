#include "cuda/runtime/context/graph_update.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "cuda/runtime/context/context.hpp"

namespace warpchalk::runtime {
namespace {

// One row may change its length. More rows must keep their layout.
bool keeps_layout(const Rows& old_rows, const Extent& old_extent, const Rows& rows, const Extent& extent) {
    if (old_extent.is_one_row() && extent.is_one_row()) return true;
    return old_extent == extent && old_rows.pitch == rows.pitch &&
           (extent.depth == 1 || old_rows.slice_pitch == rows.slice_pitch);
}

cudaGraphExecUpdateResult compare_work(const Work& old_work, const Work& work) {
    if (old_work.index() != work.index()) return cudaGraphExecUpdateErrorNodeTypeChanged;
    if (std::holds_alternative<ConditionalWork>(work)) refuse("Updating a conditional node of a graph");
    if (const auto* kernel = std::get_if<KernelWork>(&work)) {
        if (std::get<KernelWork>(old_work).launch.cooperative != kernel->launch.cooperative)
            return cudaGraphExecUpdateErrorAttributesChanged;
    } else if (const auto* copy = std::get_if<CopyWork>(&work)) {
        const auto& old = std::get<CopyWork>(old_work);
        if (old.kind != copy->kind || !keeps_layout(old.to, old.extent, copy->to, copy->extent) ||
            !keeps_layout(old.from, old.extent, copy->from, copy->extent))
            return cudaGraphExecUpdateErrorParametersChanged;
    } else if (const auto* fill = std::get_if<FillWork>(&work)) {
        const auto& old = std::get<FillWork>(old_work);
        if (!keeps_layout(old.to, old.extent, fill->to, fill->extent) ||
            (!old.extent.is_one_row() && old.value_bytes != fill->value_bytes))
            return cudaGraphExecUpdateErrorParametersChanged;
    }
    return cudaGraphExecUpdateSuccess;
}

std::vector<cudaGraphNode_t> last_nodes_of(const CUgraph_st& graph) {
    std::unordered_set<cudaGraphNode_t> followed;
    for (cudaGraphNode_t node : graph.nodes) followed.insert(node->dependencies.begin(), node->dependencies.end());
    std::vector<cudaGraphNode_t> last = graph.nodes;
    std::erase_if(last, [&](cudaGraphNode_t node) { return followed.contains(node); });
    return last;
}

// Pairs nodes as the driver does: first those that nothing depends on, in the order in which they were added, and from
// there each node's dependencies, in the order in which they were given.
class NodePairing {
public:
    cudaGraphExecUpdateResultInfo pair_graphs(const CUgraph_st& graph, const CUgraph_st& model) {
        const std::vector<cudaGraphNode_t> old_last = last_nodes_of(graph);
        const std::vector<cudaGraphNode_t> new_last = last_nodes_of(model);
        if (graph.nodes.size() != model.nodes.size() || new_last.size() < old_last.size())
            return {cudaGraphExecUpdateErrorTopologyChanged};
        if (new_last.size() > old_last.size())
            return {cudaGraphExecUpdateErrorTopologyChanged, new_last[old_last.size()]};
        std::vector<cudaGraphNode_t> reached = new_last;
        for (std::size_t each = 0; each < new_last.size(); ++each) pair_nodes(old_last[each], new_last[each]);
        for (std::size_t next = 0; next < reached.size(); ++next) {
            const cudaGraphExecUpdateResultInfo outcome = pair_dependencies(reached[next], reached);
            if (outcome.result != cudaGraphExecUpdateSuccess) return outcome;
        }
        for (cudaGraphNode_t node : reached) {
            const cudaGraphExecUpdateResultInfo outcome = compare_nodes(*counterparts_.at(node), node);
            if (outcome.result != cudaGraphExecUpdateSuccess) return outcome;
        }
        return {cudaGraphExecUpdateSuccess};
    }

    void take_over_work() const {
        for (const auto& [model, node] : counterparts_) {
            if (!std::holds_alternative<ChildGraphWork>(model->work)) node->work = model->work;
            node->site = model->site;
        }
    }

private:
    // False if either already has a counterpart.
    bool pair_nodes(cudaGraphNode_t node, cudaGraphNode_t model) {
        return taken_.insert(node).second && counterparts_.emplace(model, node).second;
    }

    cudaGraphExecUpdateResultInfo pair_dependencies(cudaGraphNode_t model, std::vector<cudaGraphNode_t>& reached) {
        const std::vector<cudaGraphNode_t>& old_ones = counterparts_.at(model)->dependencies;
        if (old_ones.size() != model->dependencies.size()) return {cudaGraphExecUpdateErrorTopologyChanged, model};
        for (std::size_t each = 0; each < old_ones.size(); ++each) {
            CUgraphNode_st* const from = model->dependencies[each];
            const auto known = counterparts_.find(from);
            if (known != counterparts_.end() && known->second == old_ones[each]) continue;
            if (!pair_nodes(old_ones[each], from)) return {cudaGraphExecUpdateErrorTopologyChanged, model, from};
            reached.push_back(from);
        }
        return {cudaGraphExecUpdateSuccess};
    }

    cudaGraphExecUpdateResultInfo compare_nodes(const CUgraphNode_st& node, cudaGraphNode_t model) {
        const cudaGraphExecUpdateResult result = compare_work(node.work, model->work);
        if (result != cudaGraphExecUpdateSuccess) return {result, model};
        const auto* child = std::get_if<ChildGraphWork>(&node.work);
        if (child == nullptr) return {cudaGraphExecUpdateSuccess};
        return pair_graphs(*child->graph, *std::get<ChildGraphWork>(model->work).graph);
    }

    std::unordered_map<cudaGraphNode_t, cudaGraphNode_t> counterparts_;  // By the model's node.
    std::unordered_set<cudaGraphNode_t> taken_;
};

}  // namespace

cudaGraphExecUpdateResultInfo update_graph(CUgraph_st& graph, const CUgraph_st& model) {
    NodePairing pairing;
    const cudaGraphExecUpdateResultInfo outcome = pairing.pair_graphs(graph, model);
    if (outcome.result == cudaGraphExecUpdateSuccess) pairing.take_over_work();
    return outcome;
}

void update_node(CUgraphNode_st& node, Work work) {
    require(compare_work(node.work, work) == cudaGraphExecUpdateSuccess);
    if (const auto* child = std::get_if<ChildGraphWork>(&work)) {
        const auto outcome = update_graph(*std::get<ChildGraphWork>(node.work).graph, *child->graph);
        require(outcome.result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
    } else {
        node.work = std::move(work);
    }
    node.site = current_site();
}

}  // namespace warpchalk::runtime
