#include "sim/explain/kernel_source.hpp"

#include <algorithm>

#include "sim/ptx/names.hpp"

namespace warpchalk::inspect {
namespace {

// Bit n stands for axis n of `threadIdx` or of `blockIdx`.
struct AxesUsed {
    u32 thread = 0;
    u32 block = 0;
    bool folded = false;  // Through a division, a remainder or a mask, so that threads may share its value.

    u32 all() const { return thread | block; }
    int merit() const { return 2 * (std::popcount(thread) + std::popcount(block)) - (folded ? 1 : 0); }
};

using LabelCandidates = std::vector<std::pair<const Declaration*, AxesUsed>>;

AxesUsed axes_used_by(const Expr& initial, const LabelCandidates& earlier) {
    AxesUsed used;
    for (const Expr* node : nodes_of(initial)) {
        if (node->kind == Expr::Kind::member && is_among(node->text, " x y z ")) {
            const u32 bit = 1U << static_cast<u32>(node->text[0] - 'x');
            if (node->operands[0]->text == "threadIdx") used.thread |= bit;
            if (node->operands[0]->text == "blockIdx") used.block |= bit;
        }
        if (node->kind == Expr::Kind::binary && is_among(node->text, " / % & >> ")) used.folded = true;
        const auto other = std::ranges::find(earlier, node->declaration, &LabelCandidates::value_type::first);
        if (other == earlier.end()) continue;
        used = {used.thread | other->second.thread, used.block | other->second.block,
                used.folded || other->second.folded};
    }
    return used;
}

// One variable for each axis, such as `row` and `col`, if there are such; else the one that says most.
std::vector<const Declaration*> choose_labels(LabelCandidates candidates, u32 axes) {
    for (auto& [declaration, used] : candidates) used = {used.thread & axes, used.block & axes, used.folded};
    std::erase_if(candidates, [](const auto& candidate) { return candidate.second.all() == 0; });
    std::ranges::stable_sort(candidates, std::greater{},
                             [](const auto& candidate) { return candidate.second.merit(); });
    std::vector<const Declaration*> chosen;
    for (const u32 axis : Lanes{axes}) {
        const auto best =
            std::ranges::find(candidates, 1U << axis, [](const auto& candidate) { return candidate.second.all(); });
        if (best != candidates.end()) chosen.push_back(best->first);
    }
    if (chosen.size() != lane_count(axes) && !candidates.empty()) return {candidates[0].first};
    std::ranges::sort(chosen, {}, &Declaration::token);
    return chosen;
}

}  // namespace

FunctionSource& KernelSource::function(u32 index) {
    std::optional<FunctionSource>& known = functions_[index];
    if (known) return *known;
    const KernelFunction& code = kernel_.functions[index];
    const ptx::DebugFunction* debug = is_as_written(kernel_, index) ? debug_function(kernel_, index) : nullptr;
    known.emplace(CodeContext{code.module, ptx::function_name(code.source->name), own_},
                  map_clauses(source_, kernel_, index, debug));
    if (debug != nullptr) known->variables.emplace(kernel_, code, *debug);
    return *known;
}

const OpPlace& KernelSource::place(Pc pc) {
    const u32 index = kernel_.info[pc].function;
    return function(index).places[pc - kernel_.functions[index].entry];
}

std::optional<ClausePoint> KernelSource::locate(const WarpView& warp) {
    const std::vector<StackFrame> stack = warp.stack();
    const std::optional<StackFrame> frame = user_frame(kernel_, stack);
    if (!frame || place(frame->pc).clause == nullptr) return std::nullopt;
    const auto outer = static_cast<u32>(stack.end() - std::ranges::find(stack, frame->frame, &StackFrame::frame));
    return ClausePoint{&function(frame->function), &place(frame->pc), *frame, outer, outer != stack.size()};
}

const std::vector<const Declaration*>& KernelSource::labels(const Launch& launch) {
    const auto spans = [&](u32 Dim3::* axis) { return launch.block.*axis > 1 || launch.grid.*axis > 1; };
    const u32 axes =
        std::max(1U, (spans(&Dim3::x) ? 1U : 0U) | (spans(&Dim3::y) ? 2U : 0U) | (spans(&Dim3::z) ? 4U : 0U));
    const auto [known, added] = labels_.try_emplace(axes);
    if (!added || own_ == nullptr) return known->second;
    SourceBindings first_thread(source_, function(0).context, launch, ThreadId{});
    LabelCandidates candidates;
    for (const Declaration& declaration : source_.syntax().declarations) {
        if (declaration.function != own_ || declaration.kind != Declaration::Kind::local ||
            declaration.initial == nullptr)
            continue;
        const Value value = first_thread.initial_value(declaration);
        if (value.bits && value.type->is_integer() && !value.is(TypeKind::boolean))
            candidates.emplace_back(&declaration, axes_used_by(*declaration.initial, candidates));
    }
    return known->second = choose_labels(std::move(candidates), axes);
}

}  // namespace warpchalk::inspect
