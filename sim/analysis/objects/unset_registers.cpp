#include "sim/analysis/objects/unset_registers.hpp"

#include <algorithm>

#include "sim/analysis/objects/folded_reads.hpp"
#include "sim/decode/liveness.hpp"

namespace warpchalk {
namespace {

bool copies_register(const OpInfo& info) {
    return info.operation == Operation::move && info.writes.size() == 1 && info.writes[0].is_register() &&
           info.sources().size() == 1 && info.reads[0].is_register();
}

}  // namespace

UnsetRegisters::UnsetRegisters(const Kernel& kernel)
    : locals_(kernel), counts_(kernel.functions.size()), places_(kernel.info.size()) {
    for (u32 function = 0; function < kernel.functions.size(); ++function)
        if (!locals_.of(function).empty()) add_function(kernel, function);
    for (const auto& [pc, variable] : folded_reads(kernel, locals_)) step_at(pc).folded_read = variable;
}

UnsetRegisters::Step& UnsetRegisters::step_at(Pc pc) {
    if (places_[pc] == 0) {
        steps_.emplace_back();
        followed_.push_back(pc);
        places_[pc] = static_cast<u32>(steps_.size());
    }
    return steps_[places_[pc] - 1];
}

void UnsetRegisters::add_function(const Kernel& kernel, u32 function) {
    const KernelFunction& code = kernel.functions[function];
    followed_.push_back(code.entry);
    const auto instructions = std::span(kernel.info).subspan(code.entry, code.source->instructions.size());
    std::multimap<u32, u32> copies;
    for (const OpInfo& info : instructions)
        if (copies_register(info)) copies.emplace(info.reads[0].operand->index, info.writes[0].operand->index);

    // Each register that may be read before it is written, with those that it is copied to. The nearest name is theirs.
    const std::vector<Slot> unwritten = live_on_entry(FlowGraph(kernel, function), kernel);
    const auto held = locals_.by_register(function);
    std::map<u32, Register> tracked;
    for (u32 seed = 0; seed < code.frame.registers.size(); ++seed) {
        if (!std::ranges::binary_search(unwritten, code.frame.registers[seed])) continue;
        std::vector<u32> reached{seed};
        for (std::size_t next = 0; next < reached.size(); ++next)
            for (auto [copy, end] = copies.equal_range(reached[next]); copy != end; ++copy)
                if (std::ranges::count(reached, copy->second) == 0) reached.push_back(copy->second);
        const auto named = std::ranges::find_if(reached, [&](u32 index) { return held.contains(index); });
        const LocalVariable* variable = named != reached.end() ? held.at(*named).front() : nullptr;
        for (const u32 index : reached)
            tracked.try_emplace(index,
                                Register{static_cast<u32>(tracked.size()), code.frame.registers[index], variable});
    }
    counts_[function] = static_cast<u32>(tracked.size());

    std::map<Slot, Register> by_slot;
    for (const auto& [index, one] : tracked) by_slot[one.slot] = one;
    for (u32 at = 0; at < instructions.size() && !tracked.empty(); ++at) {
        Step step{.copies = copies_register(instructions[at])};
        for (const Slot slot : instructions[at].reads)
            if (const auto found = by_slot.find(slot); found != by_slot.end()) step.reads.push_back(found->second);
        for (const Slot slot : instructions[at].writes)
            if (const auto found = by_slot.find(slot); found != by_slot.end())
                step.writes.push_back(found->second.index);
        if (!step.reads.empty() || !step.writes.empty()) step_at(code.entry + at) = std::move(step);
    }
}

}  // namespace warpchalk
