#include "cuda/runtime/api/graph_conditions.hpp"

namespace warpchalk::runtime {

ConditionalWork conditional_node_work(const cudaConditionalNodeParams& parameters) {
    constexpr u32 most_cases = 1 << 16;
    const Block* block = memory().block_holding(parameters.handle);
    require(block != nullptr && block->origin == Origin::graph_condition && block->address == parameters.handle);
    require(static_cast<unsigned>(parameters.type) <= cudaGraphCondTypeSwitch && parameters.size != 0);
    require(parameters.type != cudaGraphCondTypeIf || parameters.size <= 2);
    require(parameters.type != cudaGraphCondTypeWhile || parameters.size == 1);
    if (parameters.size > most_cases) refuse("A switch node with more than 65,536 cases");
    ConditionalWork work{parameters.handle, parameters.type};
    while (work.bodies.size() < parameters.size)
        work.bodies.emplace_back(std::make_shared<CUgraph_st>())->is_child = true;
    return work;
}

cudaGraph_t* hand_out_bodies(CUgraphNode_st& node) {
    for (const std::shared_ptr<CUgraph_st>& body : graphs_within(node.work))
        node.body_handles.push_back(context().graphs.share(body));
    return node.body_handles.data();
}

extern "C" cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                                        unsigned value, unsigned flags) {
    return call([&] {
        require(handle != nullptr && flags <= cudaGraphCondAssignDefault);
        auto& conditions = graph_at(graph).conditions;
        *handle = memory().allocate(sizeof value, Origin::graph_condition, "condition");
        session().apply(host::Fill{*handle, sizeof value}, current_site());
        conditions[*handle] = flags == cudaGraphCondAssignDefault ? std::optional(value) : std::nullopt;
    });
}

}  // namespace warpchalk::runtime
