#include "sim/analysis/flow/code_paths.hpp"

#include <algorithm>

#include "sim/decode/flow_graph.hpp"

namespace warpchalk {

CodePaths::CodePaths(const Kernel& kernel)
    : kernel_(kernel), successors_(kernel.info.size()), predecessors_(kernel.info.size()) {
    for (u32 function = 0; function < kernel.functions.size(); ++function) {
        const FlowGraph graph(kernel, function);
        for (const FlowGraph::Node& node : graph.nodes) {
            for (Pc pc = node.begin; pc + 1 < node.end; ++pc) successors_[pc].push_back(pc + 1);
            for (const u32 next : node.successors) successors_[node.end - 1].push_back(graph.nodes[next].begin);
        }
    }
    for (Pc pc = 0; pc < successors_.size(); ++pc)
        for (const Pc next : successors_[pc]) predecessors_[next].push_back(pc);
}

CodeSet CodePaths::spread(std::vector<Pc> work, const Edges& edges, FunctionRef<bool(Pc)> blocks) {
    CodeSet reached(edges.size());
    while (!work.empty()) {
        const Pc pc = work.back();
        work.pop_back();
        for (const Pc next : edges[pc]) {
            if (reached[next] || blocks(next)) continue;
            reached[next] = true;
            work.push_back(next);
        }
    }
    return reached;
}

CodeSet CodePaths::after(Pc pc) const {
    return after(pc, [](Pc) { return false; });
}

CodeSet CodePaths::before(Pc pc) const {
    return before(pc, [](Pc) { return false; });
}

bool CodePaths::is_live(Slot slot, Pc pc) {
    const u32 function = kernel_.info[pc].function;
    const auto [place, added] = live_.try_emplace({function, slot});
    if (!added) return place->second[pc];
    std::vector<Pc> readers;
    const KernelFunction& code = kernel_.functions[function];
    for (Pc at = code.entry; at <= code.entry + code.source->instructions.size(); ++at)
        if (std::ranges::count(kernel_.info[at].reads, slot) != 0) readers.push_back(at);
    place->second = spread(readers, predecessors_, [&](Pc at) {
        return kernel_.ops[at].unguarded == nullptr && std::ranges::count(kernel_.info[at].writes, slot) != 0;
    });
    for (const Pc reader : readers) place->second[reader] = true;
    return place->second[pc];
}

}  // namespace warpchalk
