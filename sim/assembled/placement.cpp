#include "sim/assembled/placement.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "sim/decode/flow_graph.hpp"

namespace warpchalk::assembled {
namespace {

// That a machine instruction is so many executions of its PTX instruction.
struct Witness {
    u32 copies = 0;
    u32 weight = 0;
};

bool is_one_of(const MachineInstruction& instruction, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, instruction.opcode) != 0;
}

// An unrolled loop adds up its steps.
u32 steps_added(const MachineInstruction& instruction, const OpInfo& info) {
    const ptx::Operand* added = info.reads.size() == 2 ? info.reads[1].operand : nullptr;
    if (added == nullptr || added->kind != ptx::Operand::Kind::integer || info.reads[0].slot != info.writes[0].slot ||
        !instruction.immediate || !is_one_of(instruction, {"IADD3", "VIADD", "UIADD3"}))
        return 0;
    constexpr s64 most = 64;
    const s64 step = static_cast<s32>(added->bits);
    if (step == 0 || *instruction.immediate % step != 0) return 0;
    const s64 steps = *instruction.immediate / step;
    return steps > 0 && steps <= most ? static_cast<u32>(steps) : 0;
}

bool computes(const MachineInstruction& instruction, const OpInfo& info) {
    using enum Operation;
    if (ptx::is_float(info.source_type) && info.is_comparison()) return is_one_of(instruction, {"FSETP", "DSETP"});
    if (info.operation == convert) return is_one_of(instruction, {"I2F", "I2FP", "F2I", "F2F"});
    if (info.type == ptx::Type::pred || ptx::size_of(info.type) > 4) return false;
    if (info.does({mul, mad, mul_hi, mul_wide, mad_wide}))
        return instruction.opcode == "IMAD" && instruction.sources[0] != no_register;
    if (info.does({bit_and, bit_or, bit_xor})) return instruction.opcode == "LOP3";
    if (info.does({shl, shr, shl_within_width})) return instruction.opcode == "SHF";
    if (info.does({min, max})) return is_one_of(instruction, {"FMNMX", "VIMNMX", "IMNMX"});
    if (info.operation == select) return is_one_of(instruction, {"SEL", "FSEL"});
    return is_one_of(instruction, {"POPC", "FLO", "BREV", "IDP"});
}

Witness witness_of(const PlacedInstruction& instruction, const OpInfo& info) {
    constexpr u32 of_load = 4;
    constexpr u32 of_float = 2;
    if (info.is_matrix)
        return {instruction.is_ptx_access || instruction.pipe == Pipe::tensor ? 1U : 0U, Placement::certain};
    // On a generic address, an atomic that the hardware lacks has spare code for each space after its first try.
    if (instruction.is_ptx_access && info.is_atomic() && instruction.access->space != Space::global &&
        info.read_as(OperandRole::address)->space == Space::generic)
        return {instruction.access->space == Space::generic && instruction.sources[2] == no_register ? 1U : 0U,
                Placement::certain};
    if (instruction.is_ptx_access)
        return {1, !instruction.access || instruction.access->kind == AccessKind::load ? of_load : Placement::certain};
    if (info.kind == OpKind::barrier) return {instruction.flow == Flow::barrier ? 1U : 0U, Placement::certain};
    if (info.kind == OpKind::warp_sync) return {is_one_of(instruction, {"SHFL", "MATCH", "REDUX"}) ? 1U : 0U, of_load};
    if (info.operation == Operation::call)
        return {instruction.flow == Flow::call || instruction.flow == Flow::indirect_call ? 1U : 0U,
                Placement::certain};
    if (info.kind != OpKind::compute) return {};
    if (instruction.opcode == "MUFU") return {1, of_float};
    if (ptx::is_float(info.type) && info.does({Operation::add, Operation::sub, Operation::mul, Operation::mad}))
        return {instruction.operations != 0 ? 1U : 0U, of_float};
    if (info.operation == Operation::add) return {steps_added(instruction, info), 1};
    return {computes(instruction, info) ? 1U : 0U, 1};
}

// The copies of one PTX instruction.
struct Vote {
    std::vector<Placement::Copies> copies;
    std::vector<bool> predicated;  // Like `copies`.
    u32 weight = 0;

    void add(u32 block, const Witness& witness, bool is_predicated) {
        if (copies.empty() || copies.back().block != block) {
            copies.push_back({block});
            predicated.push_back(false);
        }
        copies.back().count += witness.copies;
        if (is_predicated) predicated.back() = true;
        weight = witness.weight;
    }
};

std::vector<Vote> gather_votes(const Kernel& kernel, const MachineKernel& code, const MachineGraph& graph) {
    std::vector<Vote> votes(kernel.info.size());
    for (u32 block = 0; block < graph.blocks.size(); ++block) {
        if (!graph.blocks[block].reachable) continue;
        for (u32 index = graph.blocks[block].begin; index < graph.blocks[block].end; ++index) {
            const PlacedInstruction& instruction = code.instructions[index];
            if (instruction.pc == no_pc) continue;
            const OpInfo& info = kernel.info[instruction.pc];
            // A loop's own branch speaks only where nothing else does.
            const bool loops = info.targets.size() == 1 && info.targets[0] <= instruction.pc &&
                               instruction.flow == Flow::branch && instruction.target <= index;
            const Witness witness = loops ? Witness{1, 0} : witness_of(instruction, info);
            if (witness.copies != 0) votes[instruction.pc].add(block, witness, instruction.predicated && !loops);
        }
    }
    return votes;
}

// An instruction on matrices becomes several, so only the ratios between its copies are known. In a loop that is left
// in one piece, they cannot tell whether it was unrolled.
void keep_ratios(Vote& vote, const MachineGraph& graph) {
    u32 divisor = 0;
    for (const Placement::Copies& copies : vote.copies) divisor = std::gcd(divisor, copies.count);
    for (Placement::Copies& copies : vote.copies) copies.count /= divisor;
    if (vote.copies.size() == 1 && graph.blocks[vote.copies[0].block].loop_depth != 0) vote.weight = 0;
}

// By Pc.
std::vector<u32> ptx_loop_depths(const Kernel& kernel) {
    std::vector<u32> depths(kernel.info.size() + 1);
    for (Pc pc = 0; pc < kernel.info.size(); ++pc) {
        for (const Pc target : kernel.info[pc].targets) {
            if (target > pc) continue;
            ++depths[target];
            --depths[pc + 1];
        }
    }
    for (Pc pc = 1; pc < depths.size(); ++pc) depths[pc] += depths[pc - 1];
    return depths;
}

// What was lifted out of a loop cannot outvote what stayed.
Vote elect(std::span<const Vote> votes, const MachineGraph& graph, u32 loop_depth) {
    std::map<std::vector<Placement::Copies>, Vote> tally;
    for (const Vote& vote : votes) {
        if (vote.copies.empty()) continue;
        const auto [place, is_new] = tally.try_emplace(vote.copies, vote);
        if (is_new) continue;
        place->second.weight += vote.weight;
        for (std::size_t i = 0; i < vote.copies.size(); ++i)
            if (vote.predicated[i]) place->second.predicated[i] = true;
    }
    const auto standing = [&](const auto& entry) {
        u32 deepest = 0;
        for (const Placement::Copies& copies : entry.first)
            deepest = std::max(deepest, graph.blocks[copies.block].loop_depth);
        return std::pair(std::min(deepest, loop_depth), entry.second.weight);
    };
    return tally.empty() ? Vote{} : std::ranges::max_element(tally, {}, standing)->second;
}

}  // namespace

Placement::Placement(const Kernel& kernel, const MachineKernel& code, const MachineGraph& graph)
    : stretch_of(kernel.info.size()), parts(graph.blocks.size()) {
    for (u32 function = 0; function < kernel.functions.size(); ++function) {
        for (const FlowGraph::Node& node : FlowGraph(kernel, function).nodes) {
            for (Pc pc = node.begin; pc < node.end; ++pc) {
                if (pc == node.begin || kernel.info[pc - 1].kind == OpKind::call) stretches.push_back({.begin = pc});
                stretches.back().end = pc + 1;
                stretch_of[pc] = static_cast<u32>(stretches.size() - 1);
            }
        }
    }
    std::vector<Vote> votes = gather_votes(kernel, code, graph);
    const std::vector<u32> depths = ptx_loop_depths(kernel);
    for (Pc pc = 0; pc < votes.size(); ++pc)
        if (kernel.info[pc].is_matrix) keep_ratios(votes[pc], graph);
    for (u32 index = 0; index < stretches.size(); ++index) {
        Stretch& stretch = stretches[index];
        Vote vote =
            elect(std::span(votes).subspan(stretch.begin, stretch.end - stretch.begin), graph, depths[stretch.begin]);
        // A loop that is counted at its head needs no doubtful vote at its end.
        const std::vector<Pc>& targets = kernel.info[stretch.end - 1].targets;
        if (vote.weight == 0 && targets.size() == 1 && targets[0] < stretch.begin &&
            !stretches[stretch_of[targets[0]]].copies.empty())
            continue;
        for (std::size_t i = 0; i < vote.copies.size(); ++i)
            parts[vote.copies[i].block].push_back({index, vote.copies[i].count, vote.predicated[i]});
        stretch.copies = std::move(vote.copies);
        stretch.weight = std::clamp(vote.weight, 1U, certain);
    }
}

}  // namespace warpchalk::assembled
