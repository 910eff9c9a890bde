#include "sim/assembled/machine_graph.hpp"

#include <algorithm>

namespace warpchalk::assembled {
namespace {

bool falls_through(const PlacedInstruction& last) {
    return last.predicated || last.flow == Flow::next || last.flow == Flow::barrier || last.flow == Flow::call ||
           last.flow == Flow::indirect_call;
}

void mark_reachable(MachineGraph& graph) {
    for (std::vector<u32> pending = graph.entries; !pending.empty();) {
        MachineGraph::Block& block = graph.blocks[pending.back()];
        pending.pop_back();
        if (!std::exchange(block.reachable, true))
            pending.insert(pending.end(), block.successors.begin(), block.successors.end());
    }
}

// The assembler keeps a loop's blocks together.
void measure_loops(MachineGraph& graph) {
    std::vector<s32> change(graph.blocks.size() + 1);
    for (u32 index = 0; index < graph.blocks.size(); ++index) {
        for (const u32 successor : graph.blocks[index].successors) {
            if (successor > index || !graph.blocks[index].reachable) continue;
            ++change[successor];
            --change[index + 1];
        }
    }
    s32 depth = 0;
    for (u32 index = 0; index < graph.blocks.size(); ++index)
        graph.blocks[index].loop_depth = static_cast<u32>(depth += change[index]);
}

}  // namespace

MachineGraph::MachineGraph(const MachineKernel& code) {
    const std::vector<PlacedInstruction>& instructions = code.instructions;
    std::vector<bool> starts(instructions.size() + 1);
    for (const u32 begin : code.functions) starts[begin] = true;
    for (u32 index = 0; index < instructions.size(); ++index) {
        const PlacedInstruction& instruction = instructions[index];
        if (instruction.flow != Flow::next && instruction.flow != Flow::barrier) starts[index + 1] = true;
        if (instruction.target != no_index) starts[instruction.target] = true;
    }
    for (u32 index = 0; index < instructions.size(); ++index) {
        if (entries.size() < code.functions.size() && index == code.functions[entries.size()])
            entries.push_back(static_cast<u32>(blocks.size()));
        if (starts[index]) blocks.push_back({.begin = index, .function = static_cast<u32>(entries.size() - 1)});
        blocks.back().end = index + 1;
    }
    for (u32 index = 0; index < blocks.size(); ++index) {
        Block& block = blocks[index];
        const PlacedInstruction& last = instructions[block.end - 1];
        const auto is_near = [&](u32 other) {
            return other < blocks.size() && blocks[other].function == block.function;
        };
        if (falls_through(last) && is_near(index + 1)) block.successors.push_back(index + 1);
        if (last.flow == Flow::branch) block.successors.push_back(block_at(last.target));
        // The table of targets is not in the listing.
        for (u32 later = index + 1; last.flow == Flow::indirect_branch && is_near(later); ++later)
            block.successors.push_back(later);
    }
    mark_reachable(*this);
    measure_loops(*this);
}

u32 MachineGraph::block_at(u32 instruction) const {
    return static_cast<u32>(std::ranges::upper_bound(blocks, instruction, {}, &Block::begin) - blocks.begin() - 1);
}

}  // namespace warpchalk::assembled
