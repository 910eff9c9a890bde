#include "sim/analysis/progress/exit_slice.hpp"

#include <algorithm>

namespace warpchalk {
namespace {

// The instruction and, for a call, all that it may lead to.
std::vector<Pc> with_callees(const Kernel& kernel, Pc pc) {
    std::vector<Pc> code{pc};
    std::set<u32> callees;
    for (std::size_t i = 0; i < code.size(); ++i) {
        if (kernel.info[code[i]].kind != OpKind::call) continue;
        const u32 named = kernel.ops[code[i]].mode;  // 0 for a call through a pointer.
        for (u32 function = 1; function < kernel.functions.size(); ++function) {
            if ((named != 0 && function != named) || !callees.insert(function).second) continue;
            const KernelFunction& callee = kernel.functions[function];
            for (Pc at = 0; at < callee.source->instructions.size(); ++at) code.push_back(callee.entry + at);
        }
    }
    return code;
}

bool may_do(const Kernel& kernel, Pc pc, bool (*action)(const OpInfo&)) {
    return std::ranges::any_of(with_callees(kernel, pc), [&](Pc at) { return action(kernel.info[at]); });
}

bool writes_memory(const OpInfo& info) {
    return std::ranges::any_of(info.reads, [](const OperandUse& read) { return read.access != AccessKind::load; });
}

bool is_on_integers(const OpInfo& info) {
    const auto is_integer = [](ptx::Type type) { return type != ptx::Type::pred && !ptx::is_float(type); };
    return info.kind == OpKind::compute && is_integer(info.type) && is_integer(info.source_type);
}

bool keeps_to_low_bits(const OpInfo& info) {
    return is_on_integers(info) &&
           info.does({Operation::move, Operation::convert, Operation::add, Operation::sub, Operation::neg,
                      Operation::mul, Operation::mul_wide, Operation::mad, Operation::mad_wide, Operation::bit_not,
                      Operation::bit_and, Operation::bit_or, Operation::bit_xor, Operation::shl_within_width});
}

// The low bits to which it cuts its source, as for a `char` in a wider register; otherwise 0.
u64 bits_kept_by(const OpInfo& info) {
    constexpr u64 widest = 0xffff;
    if (info.operation == Operation::convert) return ptx::size_of(info.source_type) == 1 ? 0xff : 0;
    if (info.operation != Operation::bit_and || !is_on_integers(info)) return 0;
    const ptx::Operand& mask = *info.reads[1].operand;
    return mask.kind == ptx::Operand::Kind::integer && mask.bits <= widest ? std::bit_ceil(mask.bits + 1) - 1 : 0;
}

}  // namespace

ExitSlice::ExitSlice(const Kernel& kernel, const CodePaths& paths, const Loop& loop, const SliceHints& hints)
    : kernel_(kernel), hints_(hints), instructions_(kernel.info.size()) {
    std::vector<Pc> stores;
    for (Pc pc = 0; pc < loop.body.size(); ++pc) {
        if (!loop.body[pc]) continue;
        const OpInfo& info = kernel.info[pc];
        for (const Slot slot : info.writes) writers_.emplace(slot, pc);
        if (paths.successors(pc).size() > 1)
            decided_by_[pc] =
                paths.after(pc, [&](Pc at) { return at == info.rejoin || at == loop.head || !loop.body[at]; });
        const bool leaves = std::ranges::any_of(paths.successors(pc), [&](Pc next) { return !loop.body[next]; });
        if (leaves || info.kind == OpKind::ret ||
            may_do(kernel, pc, [](const OpInfo& done) { return done.kind == OpKind::exit; }))
            include(pc, Need::all_bits);
        if (may_do(kernel, pc, writes_memory)) stores.push_back(pc);
    }
    while (!work_.empty()) {
        const Pc pc = work_.back();
        work_.pop_back();
        const OpInfo& info = kernel.info[pc];
        if (info.operation == Operation::equal && is_on_integers(info) && !hints_.met_equalities.contains(pc))
            low_comparisons_.insert(pc);
        const u64 kept = bits_kept_by(info);
        kept_low_bits_ |= kept;
        const bool low =
            compares_low_bits(pc) || kept != 0 || (need_of(pc) == Need::low_bits && keeps_to_low_bits(info));
        for (const Slot slot : info.reads) include_register(slot, low ? Need::low_bits : Need::all_bits);
        include_what_decides(pc);
        note_effects(pc);
        if (!reads_memory_) continue;
        // A store that has not run yet may be the one that ends the loop.
        for (const Pc store : std::exchange(stores, {})) {
            if (hints_.feeding_stores.contains(store) || kernel.info[store].kind == OpKind::call)
                include(store, Need::all_bits);
            include_what_decides(store);
        }
    }
}

void ExitSlice::include(Pc pc, Need need) {
    if (instructions_[pc] >= need) return;
    instructions_[pc] = need;
    work_.push_back(pc);
}

void ExitSlice::include_register(Slot slot, Need need) {
    for (auto [writer, end] = writers_.equal_range(slot); writer != end; ++writer) {
        registers_[slot] = std::max(registers_[slot], need);
        include(writer->second, need);
    }
}

void ExitSlice::include_what_decides(Pc pc) {
    if (kernel_.ops[pc].unguarded != nullptr) include_register(kernel_.ops[pc].guard_slot(), Need::all_bits);
    for (const auto& [branch, decided] : decided_by_)
        if (decided[pc]) include(branch, Need::all_bits);
}

void ExitSlice::note_effects(Pc pc) {
    for (const Pc at : with_callees(kernel_, pc)) {
        const OpInfo& info = kernel_.info[at];
        reads_memory_ = reads_memory_ || info.kind == OpKind::access;
        reads_other_lanes_ = reads_other_lanes_ || (info.kind >= OpKind::barrier && !info.writes.empty()) ||
                             info.operation == Operation::active_mask;
        reads_clock_ = reads_clock_ || info.clock;
    }
}

}  // namespace warpchalk
