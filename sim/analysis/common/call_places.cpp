#include "sim/analysis/common/call_places.hpp"

#include <algorithm>
#include <array>

namespace warpchalk {

u32 CallPlaces::look_up(const WarpView& warp, Pc pc) {
    if (kernel_.info[pc].function == 0) {
        if (pc >= in_kernel_.size()) in_kernel_.resize(pc + 1, not_yet);
        return in_kernel_[pc] = number(std::array{StackFrame{.pc = pc}}, pc);
    }
    const auto [place, added] = in_calls_.try_emplace(warp.stack_digest());
    if (added) place->second = number(warp.stack(), warp.user_pc());
    return place->second;
}

u32 CallPlaces::number(std::span<const StackFrame> stack, Pc user_pc) {
    const SourceLine& where = kernel_.info[user_pc].where;
    if (!where.known()) return nowhere;
    std::vector<SourceLine> lines{{where.file, where.line}};
    for (const SourceLine& caller : callers_of(kernel_, stack, where))
        if (std::ranges::count(lines, caller) == 0) lines.push_back(caller);
    const auto [place, added] = numbers_.try_emplace(lines, static_cast<u32>(lines_.size()));
    if (!added) return place->second;
    lines_.push_back(std::move(lines));
    std::vector<Pc>& calls = calls_.emplace_back();
    for (auto frame = stack.rbegin(); frame != stack.rend() && frame->pc != user_pc; ++frame)
        calls.push_back(frame->pc);
    return place->second;
}

std::pair<SourceLine, SourceLine> CallPlaces::parting_lines(u32 one, u32 other) const {
    const auto [a, b] =
        std::mismatch(lines_[one].rbegin(), lines_[one].rend() - 1, lines_[other].rbegin(), lines_[other].rend() - 1);
    return {{a->file, a->line}, {b->file, b->line}};
}

}  // namespace warpchalk
