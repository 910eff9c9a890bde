// A graph's launch. Each chain of nodes is a stream of its own, and each edge between two chains an event.
#include <map>

#include "cuda/runtime/work/issue.hpp"

namespace warpchalk::runtime {
namespace {

HostCallSite within_graph(HostCallSite site) {
    site.in_graph = true;
    return site;
}

class GraphRun {
public:
    GraphRun(CUgraph_st& graph, StreamId stream) : graph_(graph), order_(graph.in_order()), chains_{{stream}} {
        for (const CUgraphNode_st* node : order_) place(node);
    }

    void run() {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the original is about to change.
        const HostCallSite launch_site = current_site();
        const StreamId own = chains_.front().stream;
        if (chains_.size() > 1) issue(host::RecordEvent{mark(0)}, own);
        for (std::size_t chain = 1; chain < chains_.size(); ++chain)
            issue(host::Wait{host::Awaited::event, mark(0)}, chains_[chain].stream);
        for (const CUgraphNode_st* node : order_) run_node(*node);
        set_current_site(launch_site);
        for (std::size_t chain = 1; chain < chains_.size(); ++chain)
            issue(host::Wait{host::Awaited::stream, chains_[chain].stream}, own);
    }

private:
    struct Chain {
        StreamId stream = no_stream;
        const CUgraphNode_st* last = nullptr;
    };
    struct Placed {
        std::size_t chain = 0;
        u32 event = 0;  // If another chain waits for it.
    };

    // One launch of a graph follows another, so they can all use the same streams and events.
    u32 mark(std::size_t index) {
        while (graph_.marks.size() <= index) graph_.marks.push_back(++context().last_event_id);
        return graph_.marks[index];
    }

    std::size_t chain_for(const CUgraphNode_st& node) {
        if (places_.empty()) return 0;
        for (const CUgraphNode_st* dependency : node.dependencies)
            if (const std::size_t chain = places_.at(dependency).chain; chains_[chain].last == dependency) return chain;
        if (graph_.branches.size() < chains_.size())
            graph_.branches.push_back(announce_stream(StreamKind::graph_branch));
        chains_.push_back({graph_.branches[chains_.size() - 1]});
        return chains_.size() - 1;
    }

    void place(const CUgraphNode_st* node) {
        const std::size_t chain = chain_for(*node);
        chains_[chain].last = node;
        places_[node] = {chain};
        for (const CUgraphNode_st* dependency : node->dependencies)
            if (Placed& other = places_.at(dependency); other.chain != chain && other.event == 0)
                other.event = mark(++marks_used_);
    }

    void run_node(const CUgraphNode_st& node) {
        const Placed& own = places_.at(&node);
        const StreamId stream = chains_[own.chain].stream;
        set_current_site(within_graph(node.site));
        for (const CUgraphNode_st* dependency : node.dependencies)
            if (const Placed& other = places_.at(dependency); other.chain != own.chain)
                issue(host::Wait{host::Awaited::event, other.event}, stream);
        if (node.enabled) perform(node.work, stream);
        if (own.event != 0) issue(host::RecordEvent{own.event}, stream);
    }

    CUgraph_st& graph_;
    std::vector<const CUgraphNode_st*> order_;
    std::vector<Chain> chains_;  // The first is in the stream that the graph is launched into.
    std::map<const CUgraphNode_st*, Placed> places_;
    std::size_t marks_used_ = 0;
};

void reset_conditions(const CUgraph_st& graph, StreamId stream) {
    for (const auto& [address, value] : graph.conditions)
        if (value) perform(FillWork{{address}, {sizeof *value}, *value, sizeof *value}, stream);
    for (const CUgraphNode_st* node : graph.nodes)
        for (const std::shared_ptr<CUgraph_st>& body : graphs_within(node->work)) reset_conditions(*body, stream);
}

u32 value_of_condition(Address condition, StreamId stream) {
    if (context().backlog.holds_up({stream})) refuse("A conditional node behind a kernel that waits for the host");
    u32 value = 0;
    session().simulation().read(condition, std::as_writable_bytes(std::span{&value, 1}));
    return value;
}

}  // namespace

void run_conditional(const ConditionalWork& work, StreamId stream) {
    constexpr u32 most_turns = 100'000;
    u32 value = value_of_condition(work.condition, stream);
    if (work.type != cudaGraphCondTypeWhile) {
        const u32 chosen = work.type == cudaGraphCondTypeSwitch ? value : value == 0 ? 1 : 0;
        if (chosen < work.bodies.size()) GraphRun(*work.bodies[chosen], stream).run();
        return;
    }
    for (u32 turns = 0; value != 0 && !context().fault.happened(); ++turns) {
        if (turns == most_turns) refuse("A graph's loop of more than 100,000 turns");
        GraphRun(*work.bodies.front(), stream).run();
        value = value_of_condition(work.condition, stream);
    }
}

void run_graph(CUgraph_st& graph, StreamId stream) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the original is about to change.
    const HostCallSite site = current_site();
    set_current_site(within_graph(site));
    if (graph.finished == 0) {
        graph.finished = ++context().last_event_id;
    } else {
        issue(host::Wait{host::Awaited::event, graph.finished}, stream);
    }
    reset_conditions(graph, stream);
    GraphRun(graph, stream).run();
    set_current_site(site);
    issue(host::RecordEvent{graph.finished}, stream);
}

}  // namespace warpchalk::runtime
