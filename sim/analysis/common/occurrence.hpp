// The threads that did the same wrong thing, and how a finding speaks of them.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "sim/machine/warp_view.hpp"
#include "sim/model/finding.hpp"

namespace warpchalk {

// Threads of one launch.
class ThreadSet {
public:
    void add(const WarpView& warp, LaneMask lanes) { add(warp.block(), warp.warp(), lanes); }
    void add(u64 block, u32 warp, LaneMask lanes) { warps_[{block, warp}] |= lanes; }
    void merge(const ThreadSet& other);

    bool empty() const { return warps_.empty(); }
    u64 count() const;
    ThreadId first(const Launch& launch) const;
    bool includes(const ThreadSet& other) const;
    // By block and warp.
    const std::map<std::pair<u64, u32>, LaneMask>& warps() const { return warps_; }
    // Numbered through the grid; at most `most` ranges.
    std::vector<Range> ranges(const Launch& launch, std::size_t most) const;

private:
    std::map<std::pair<u64, u32>, LaneMask> warps_;
};

// One thread at one step.
struct Occurrence {
    ThreadId thread;
    StepName step;
    SourceLine where;
    std::vector<SourceLine> callers;

    static Occurrence at(const WarpView& warp, u32 lane);
};

// The user's lines that led to the instruction of a stack, as `WarpView::stack` gives it. Innermost first, and without
// `where`, which is the instruction's own.
std::vector<SourceLine> callers_of(const Kernel& kernel, std::span<const StackFrame> stack, const SourceLine& where);
RelatedLine related_line(const Occurrence& occurrence, std::string message);

// "block 2, thread 5"
std::string thread_text(const Launch& launch, ThreadId thread);
// A thread's place in the whole grid: `blockIdx * blockDim + threadIdx` in each dimension.
std::array<s64, 3> grid_position(const Launch& launch, ThreadId thread);
// "threads 18 to 23 of the grid", "thread 0 of every block", "those with x from 4 to 15 and y from 0 to 3 in the grid"
std::string threads_text(const Launch& launch, const ThreadSet& threads);
// "6 threads do this: threads 18 to 23 of the grid."; empty for a single thread.
std::string others_text(const Launch& launch, const ThreadSet& threads);
// A finding with everything but its words.
Finding finding_about(FindingKind kind, const Launch& launch, const Occurrence& occurrence, const ThreadSet& threads);
// The same, with the message "<Block 2, thread 5> <action> <6 threads do this...>".
Finding finding_about(FindingKind kind, const Launch& launch, const Occurrence& occurrence, const ThreadSet& threads,
                      std::string_view action);

}  // namespace warpchalk
