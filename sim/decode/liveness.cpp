#include "sim/decode/liveness.hpp"

#include <map>

namespace warpchalk {
namespace {

struct SlotUse {
    std::vector<u32> read_first;  // Nodes that read it before they write it.
    std::vector<u32> written;     // Nodes that write it for certain.
};

std::map<Slot, SlotUse> slot_uses(const FlowGraph& graph, const Kernel& kernel) {
    std::map<Slot, SlotUse> uses;
    const auto has = [](const std::vector<u32>& nodes, u32 node) { return !nodes.empty() && nodes.back() == node; };
    for (u32 node = 0; node < graph.nodes.size(); ++node) {
        for (Pc pc = graph.nodes[node].begin; pc < graph.nodes[node].end; ++pc) {
            const OpInfo& info = kernel.info[pc];
            for (const Slot slot : info.reads) {
                SlotUse& use = uses[slot];
                if (!has(use.written, node) && !has(use.read_first, node)) use.read_first.push_back(node);
            }
            if (info.instruction != nullptr && info.instruction->guard) continue;
            for (const Slot slot : info.writes)
                if (SlotUse& use = uses[slot]; !has(use.written, node)) use.written.push_back(node);
        }
    }
    return uses;
}

}  // namespace

std::vector<Slot> live_on_entry(const FlowGraph& graph, const Kernel& kernel) {
    std::vector<std::vector<u32>> predecessors(graph.nodes.size());
    for (u32 node = 0; node < graph.nodes.size(); ++node)
        for (const u32 successor : graph.nodes[node].successors) predecessors[successor].push_back(node);

    // Each slot is followed backwards from its reads, and most live within one node. Marks hold the slot's number.
    std::vector<Slot> live;
    std::vector<u32> closed(graph.nodes.size(), 0);
    u32 mark = 0;
    for (auto& [slot, use] : slot_uses(graph, kernel)) {
        ++mark;
        for (const u32 node : use.written) closed[node] = mark;
        std::vector<u32>& work = use.read_first;
        while (!work.empty() && work.back() != 0) {
            const u32 node = work.back();
            work.pop_back();
            for (const u32 before : predecessors[node]) {
                if (closed[before] == mark) continue;
                closed[before] = mark;
                work.push_back(before);
            }
        }
        if (!work.empty()) live.push_back(slot);
    }
    return live;
}

void find_unread_results(Kernel& kernel, Pc begin, Pc end) {
    std::vector<bool> is_read;
    for (Pc pc = begin; pc < end; ++pc) {
        for (const Slot slot : kernel.info[pc].reads) {
            if (slot / sizeof(LaneMask) >= is_read.size()) is_read.resize(2 * (slot / sizeof(LaneMask) + 1));
            is_read[slot / sizeof(LaneMask)] = true;
        }
    }
    for (Pc pc = begin; pc < end; ++pc)
        kernel.ops[pc].is_unread = std::ranges::none_of(kernel.info[pc].writes, [&](Slot slot) {
            return slot / sizeof(LaneMask) < is_read.size() && is_read[slot / sizeof(LaneMask)];
        });
}

}  // namespace warpchalk
