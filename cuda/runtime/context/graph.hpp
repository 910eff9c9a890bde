// Graphs of work. They run one node at a time, in the order in which the nodes were added where the edges allow it.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "cuda/runtime/context/work.hpp"

struct CUgraphNode_st {
    warpchalk::runtime::Work work;
    warpchalk::runtime::HostCallSite site;  // Where the work was issued.
    std::vector<CUgraphNode_st*> dependencies;
    CUgraph_st* graph = nullptr;
    // Tokens, since a new node may get the address of one that was destroyed.
    std::shared_ptr<const void> original;  // In a copy of a graph: the identity of the node that this copies.
    std::shared_ptr<const void> identity = std::make_shared<char>();
    bool enabled = true;
    std::vector<void*> argument_pointers;   // For cudaGraphKernelNodeGetParams.
    std::vector<CUgraph_st*> body_handles;  // Of a conditional node.
};

struct CUgraph_st : std::enable_shared_from_this<CUgraph_st> {
    CUgraph_st() = default;
    ~CUgraph_st();
    CUgraph_st(const CUgraph_st&) = delete;
    CUgraph_st& operator=(const CUgraph_st&) = delete;

    CUgraphNode_st* add(warpchalk::runtime::Work work, std::vector<CUgraphNode_st*> dependencies);
    void remove(CUgraphNode_st* node);
    std::shared_ptr<CUgraph_st> clone() const;
    // Looks within child graphs too. Null if there is none.
    CUgraphNode_st* copy_of(const CUgraphNode_st& original) const;
    // Leaves out the nodes that are in a cycle, or come after one.
    std::vector<const CUgraphNode_st*> in_order() const;

    std::vector<CUgraphNode_st*> nodes;  // Owned, as handles.
    bool is_child = false;               // Of a node, which owns it.
    // The conditions that were made for it, by address, each with any value that a launch gives it first.
    std::map<warpchalk::Address, std::optional<warpchalk::u32>> conditions;

    // The streams and events by which the simulation is told of its edges, and of the end of its latest launch.
    std::vector<warpchalk::StreamId> branches;
    std::vector<warpchalk::u32> marks;
    warpchalk::u32 finished = 0;
};

struct CUgraphExec_st {
    std::shared_ptr<CUgraph_st> graph;
    unsigned long long flags = 0;
};

namespace warpchalk::runtime {

// A child node's graph, or a conditional node's bodies.
std::span<const std::shared_ptr<CUgraph_st>> graphs_within(const Work& work);
// CUDA neither clones nor nests a graph that has allocations, frees or conditions.
bool can_be_copied(const CUgraph_st& graph);
// What a child node holds: a copy of its own.
ChildGraphWork child_work(const CUgraph_st& graph);
// Fails the call unless all of them belong to the graph.
std::vector<cudaGraphNode_t> nodes_of(const CUgraph_st& graph, const cudaGraphNode_t* nodes, std::size_t count);

}  // namespace warpchalk::runtime
