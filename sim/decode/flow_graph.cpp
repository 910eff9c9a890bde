#include "sim/decode/flow_graph.hpp"

#include <algorithm>

namespace warpchalk {
namespace {

bool ends_basic_block(const OpInfo& info) {
    return info.kind == OpKind::branch || info.kind == OpKind::ret || info.kind == OpKind::exit;
}

}  // namespace

FlowGraph::FlowGraph(const Kernel& kernel, u32 function) {
    const Pc entry = kernel.functions[function].entry;
    const auto end = static_cast<Pc>(entry + kernel.functions[function].source->instructions.size() + 1);
    std::vector<bool> starts(end - entry + 1);
    starts[0] = true;
    for (Pc pc = entry; pc < end; ++pc) {
        if (ends_basic_block(kernel.info[pc])) starts[pc + 1 - entry] = true;
        for (const Pc target : kernel.info[pc].targets) starts[target - entry] = true;
    }
    for (Pc pc = entry; pc < end; ++pc) {
        if (starts[pc - entry]) nodes.push_back({.begin = pc});
        nodes.back().end = pc + 1;
    }
    for (u32 index = 0; index < nodes.size(); ++index) {
        Node& node = nodes[index];
        const OpInfo& last = kernel.info[node.end - 1];
        node.leaves = last.kind == OpKind::ret || last.kind == OpKind::exit;
        if (!ends_basic_block(last) || (last.instruction != nullptr && last.instruction->guard))
            node.successors.push_back(index + 1);
        for (const Pc target : last.targets) node.successors.push_back(node_at(target));
    }
}

u32 FlowGraph::node_at(Pc pc) const {
    return static_cast<u32>(std::ranges::upper_bound(nodes, pc, {}, &Node::begin) - nodes.begin() - 1);
}

}  // namespace warpchalk
