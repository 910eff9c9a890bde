#include "sim/analysis/numbers/number_facts.hpp"

#include <algorithm>

#include "sim/analysis/numbers/number_bits.hpp"

namespace warpchalk::numbers {
namespace {

bool is_float_operand(const OperandUse& use) {
    return ptx::is_float(use.type);
}

Hazard hazard_of(const OpInfo& info) {
    if (info.unit == ExecutionUnit::tensor) return ptx::is_float(info.type) ? Hazard::matrix : Hazard::none;
    if (info.is_atomic())
        return ptx::is_float(info.type) && info.operation == Operation::add ? Hazard::atomic_sum : Hazard::none;
    if (info.kind != OpKind::compute || info.writes.size() != 1 || info.is_move() || info.is_transfer() ||
        info.is_comparison() || info.does({Operation::select, Operation::call, Operation::opaque}))
        return Hazard::none;
    if (is_float_operand(info.writes[0])) {
        // The 8-bit floats have no type in PTX, so what is made from them cannot be judged.
        const bool from_bytes = ptx::is_float(info.source_type) && std::ranges::none_of(info.reads, is_float_operand);
        return from_bytes ? Hazard::none : Hazard::floating;
    }
    if (info.does({Operation::div, Operation::rem})) return Hazard::division;
    const bool may_be_signed = info.type == ptx::Type::s32 || info.type == ptx::Type::s64;
    const bool may_wrap = info.does({Operation::add, Operation::sub, Operation::mul, Operation::neg});
    return may_be_signed && may_wrap && !info.in_library && info.where.known() ? Hazard::overflow : Hazard::none;
}

bool moves_float_param(const OpInfo& info, Operation direction, std::span<const ParamSlots> params) {
    if (info.kind != OpKind::compute || info.operation != direction || !ptx::is_float(info.type)) return false;
    const std::vector<OperandUse>& words = direction == Operation::load ? info.reads : info.writes;
    return !words.empty() && std::ranges::count(params, words[0].slot, &ParamSlots::first) != 0;
}

// It has no source, takes and gives floating-point numbers, and shares nothing with other threads.
void mark_if_maths(const Kernel& kernel, u32 index, NumberFacts& facts) {
    const KernelFunction& function = kernel.functions[index];
    const auto code = std::span(kernel.info).subspan(function.entry, function.source->instructions.size());
    std::vector<OperandUse> parameters;
    std::vector<Pc> results;
    for (u32 at = 0; at < code.size(); ++at) {
        const OpInfo& info = code[at];
        if (function.source->instructions[at].location != 0 || info.is_atomic() || info.kind == OpKind::warp_sync ||
            info.unit == ExecutionUnit::texture)
            return;
        if (moves_float_param(info, Operation::load, function.frame.parameters)) parameters.push_back(info.writes[0]);
        if (moves_float_param(info, Operation::store, function.frame.results)) results.push_back(function.entry + at);
    }
    if (parameters.empty() || results.empty()) return;
    // It may be a wrapper, such as `atomicAdd`.
    if (parameters.size() < function.frame.parameters.size() &&
        std::ranges::count(code, OpKind::call, &OpInfo::kind) != 0)
        return;
    // The compiler loads them in any order.
    const auto position = [&](const OperandUse& parameter) {
        const auto loads = [&](const OpInfo& info) { return !info.writes.empty() && info.writes[0].slot == parameter; };
        return std::ranges::find_if(code, loads)->reads[0].slot;
    };
    std::ranges::sort(parameters, {}, position);
    std::fill_n(facts.hazards.begin() + function.entry, code.size(), Hazard::none);
    for (const Pc result : results) facts.hazards[result] = Hazard::maths_result;
    facts.parameters[index] = std::move(parameters);
}

}  // namespace

NumberFacts::NumberFacts(const Kernel& kernel) : parameters(kernel.functions.size()) {
    for (const OpInfo& info : kernel.info) {
        const Hazard hazard = hazards.emplace_back(hazard_of(info));
        const auto is_written = [&](const OperandUse& read) {
            return std::ranges::count(info.writes, read.slot, &OperandUse::slot) != 0;
        };
        in_place.push_back(hazard != Hazard::none && std::ranges::any_of(info.reads, is_written));
        if (hazard == Hazard::floating) float_types.insert(element_of(info.writes[0].type));
        if (hazard == Hazard::matrix || hazard == Hazard::atomic_sum) float_types.insert(element_of(info.type));
        divides = divides || (hazard == Hazard::division && info.reads[1].is_register());
        prints = prints || may_print(info);
    }
    for (u32 function = 1; function < kernel.functions.size(); ++function) mark_if_maths(kernel, function, *this);
    for (Pc pc = 0; pc < hazards.size(); ++pc)
        if (hazards[pc] != Hazard::none || (pc + 1 < hazards.size() && in_place[pc + 1])) followed.push_back(pc);
}

}  // namespace warpchalk::numbers
