// Numbers the places of a kernel's source: a line together with the calls that led to it, inlined or not.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "sim/analysis/common/occurrence.hpp"

namespace warpchalk {

class CallPlaces {
public:
    // Of code that has no line in the user's source.
    static constexpr u32 nowhere = 0;

    explicit CallPlaces(const Kernel& kernel) : kernel_(kernel) {}

    // Of the instruction being executed, which is at `pc`.
    u32 at(const WarpView& warp, Pc pc) {
        return pc < in_kernel_.size() && in_kernel_[pc] != not_yet ? in_kernel_[pc] : look_up(warp, pc);
    }
    // Innermost first, from the place's own line, which has no column. A recursion's lines are there once.
    const std::vector<SourceLine>& lines(u32 place) const { return lines_[place]; }
    std::vector<SourceLine> callers(u32 place) const { return {lines_[place].begin() + 1, lines_[place].end()}; }
    // The calls that were not inlined, outermost first, as they first led there.
    const std::vector<Pc>& calls(u32 place) const { return calls_[place]; }
    // The lines of two places in the innermost function that both are in, without columns.
    std::pair<SourceLine, SourceLine> parting_lines(u32 one, u32 other) const;

private:
    static constexpr u32 not_yet = ~u32{0};

    u32 look_up(const WarpView& warp, Pc pc);
    u32 number(std::span<const StackFrame> stack, Pc user_pc);

    const Kernel& kernel_;
    std::vector<u32> in_kernel_;             // By Pc, for the kernel's own function.
    std::unordered_map<u64, u32> in_calls_;  // By the digest of the stack.
    std::map<std::vector<SourceLine>, u32> numbers_;
    std::vector<std::vector<SourceLine>> lines_{std::vector<SourceLine>(1)};
    std::vector<std::vector<Pc>> calls_{std::vector<Pc>()};
};

}  // namespace warpchalk
