#include "sim/decode/rejoin.hpp"

#include <algorithm>

namespace warpchalk {
namespace {

using Edges = std::vector<std::vector<u32>>;
constexpr u32 no_node = ~u32{0};

bool only_leads_on(const OpInfo& info) {
    const bool jumps = info.kind == OpKind::branch && info.targets.size() == 1;
    return info.read_as(OperandRole::guard) == nullptr &&
           (jumps || info.is_move() || info.operation == Operation::leave);
}

Edges reversed(const Edges& edges) {
    Edges back(edges.size());
    for (u32 from = 0; from < edges.size(); ++from)
        for (const u32 to : edges[from]) back[to].push_back(from);
    return back;
}

std::vector<u32> reverse_postorder(const Edges& edges, u32 root) {
    std::vector<u32> order;
    std::vector<bool> seen(edges.size());
    std::vector<std::pair<u32, std::size_t>> stack{{root, 0}};
    seen[root] = true;
    while (!stack.empty()) {
        auto& [node, next] = stack.back();
        if (next == edges[node].size()) {
            order.push_back(node);
            stack.pop_back();
        } else if (const u32 successor = edges[node][next++]; !seen[successor]) {
            seen[successor] = true;
            stack.emplace_back(successor, 0);
        }
    }
    std::ranges::reverse(order);
    return order;
}

// Marks the instructions from which the function only returns, and gives the nodes that consist of them.
std::vector<bool> mark_epilogues(const FlowGraph& graph, Kernel& kernel) {
    Edges successors;
    std::vector<u32> work;
    for (u32 node = 0; node < graph.nodes.size(); ++node) {
        successors.push_back(graph.nodes[node].successors);
        if (successors.back().empty()) work.push_back(node);
    }
    const Edges predecessors = reversed(successors);
    std::vector<bool> epilogue(graph.nodes.size());
    while (!work.empty()) {
        const u32 node = work.back();
        work.pop_back();
        Pc pc = graph.nodes[node].end;
        while (pc > graph.nodes[node].begin && only_leads_on(kernel.info[pc - 1])) kernel.info[--pc].in_epilogue = true;
        if (pc > graph.nodes[node].begin) continue;
        epilogue[node] = true;
        for (const u32 before : predecessors[node])
            if (successors[before].size() == 1) work.push_back(before);
    }
    return epilogue;
}

// The graph without its early returns. Beyond the function's own nodes it has the end, and then one for each loop
// that could otherwise not be left.
struct RejoinGraph {
    Edges edges;
    std::vector<Pc> pcs;
    u32 end = 0;
};

RejoinGraph without_early_returns(const FlowGraph& graph, const std::vector<bool>& epilogue) {
    RejoinGraph pruned{.end = static_cast<u32>(graph.nodes.size())};
    for (const FlowGraph::Node& node : graph.nodes) {
        std::vector<u32>& edges = pruned.edges.emplace_back(node.successors);
        std::erase_if(edges, [&](u32 successor) { return epilogue[successor]; });
        if (edges.empty()) edges.push_back(pruned.end);
        pruned.pcs.push_back(node.begin);
    }
    pruned.edges.emplace_back();
    pruned.pcs.push_back(no_pc);
    return pruned;
}

// A loop with no way out is given one on the way back to its head, where it disturbs no branch of its body.
void open_closed_loops(RejoinGraph& graph) {
    const Edges predecessors = reversed(graph.edges);
    const std::vector<u32> order = reverse_postorder(graph.edges, 0);
    std::vector<u32> component(graph.edges.size(), 0);
    for (const u32 node : order) component[node] = no_node;
    for (const u32 head : order) {
        if (component[head] != no_node) continue;
        // Kosaraju: walking backwards in this order finds the strongly connected component of `head`.
        std::vector<u32> members{head};
        component[head] = head + 1;
        for (std::size_t i = 0; i < members.size(); ++i) {
            for (const u32 before : predecessors[members[i]]) {
                if (component[before] != no_node) continue;
                component[before] = head + 1;
                members.push_back(before);
            }
        }
        const auto stays = [&](u32 member) {
            return std::ranges::all_of(graph.edges[member], [&](u32 to) { return component[to] == head + 1; });
        };
        if (head == graph.end || !std::ranges::all_of(members, stays)) continue;
        const auto way_back = static_cast<u32>(graph.edges.size());
        for (const u32 member : members) std::ranges::replace(graph.edges[member], head, way_back);
        graph.edges.push_back({head, graph.end});
        graph.pcs.push_back(graph.pcs[head]);
    }
}

// Cooper, Harvey and Kennedy's algorithm, on the reversed graph.
std::vector<u32> post_dominators(const RejoinGraph& graph) {
    const std::vector<u32> order = reverse_postorder(reversed(graph.edges), graph.end);
    std::vector<u32> rank(graph.edges.size());
    for (u32 i = 0; i < order.size(); ++i) rank[order[i]] = i;
    std::vector<u32> dominator(graph.edges.size(), no_node);
    dominator[graph.end] = graph.end;
    const auto common = [&](u32 a, u32 b) {
        while (a != b) {
            while (rank[a] > rank[b]) a = dominator[a];
            while (rank[b] > rank[a]) b = dominator[b];
        }
        return a;
    };
    for (bool changed = true; changed;) {
        changed = false;
        for (std::size_t i = 1; i < order.size(); ++i) {
            u32 found = no_node;
            for (const u32 successor : graph.edges[order[i]])
                if (dominator[successor] != no_node) found = found == no_node ? successor : common(found, successor);
            changed = changed || found != dominator[order[i]];
            dominator[order[i]] = found;
        }
    }
    return dominator;
}

}  // namespace

void find_rejoins(const FlowGraph& graph, Kernel& kernel) {
    RejoinGraph pruned = without_early_returns(graph, mark_epilogues(graph, kernel));
    open_closed_loops(pruned);
    const std::vector<u32> dominator = post_dominators(pruned);
    for (u32 node = 0; node < graph.nodes.size(); ++node)
        if (pruned.edges[node].size() > 1 && dominator[node] != no_node)
            kernel.info[graph.nodes[node].end - 1].rejoin = pruned.pcs[dominator[node]];
}

}  // namespace warpchalk
