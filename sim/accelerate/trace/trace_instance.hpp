// One core's copy of a trace: the block that it is played on, and the counts of the plays that need no step to count.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/accelerate/trace/block_trace.hpp"

namespace warpchalk {

class TraceInstance {
public:
    explicit TraceInstance(std::shared_ptr<const BlockTrace> trace);

    const BlockTrace& trace() const { return *trace_; }
    Block& block() { return block_; }

    // Makes ready for block `index`. False if a delta is out of its limits there.
    bool place(TraceExecution& execution, u64 index);
    // Asks who is to be sent known accesses, of the observers that have a bit in `among`.
    void find_listeners(const Execution& execution, u32 among);

    // The block that was placed has been played to its end.
    void count_play(const Machine& machine);
    void hand_over_counts(std::vector<Counts>& counts);

private:
    // Of one base, at one place within a line.
    struct Phase {
        std::vector<std::pair<u32, Counts>> counts;  // Of one play, by counter.
        u64 plays = 0;
    };

    Phase phase_of(const BlockTrace::Base& base, u64 shift, const Machine& machine) const;

    std::shared_ptr<const BlockTrace> trace_;
    Block block_;
    std::vector<u64> deltas_;
    std::vector<TraceBase> bases_;
    std::unordered_map<u64, Phase> phases_;
    u64 plays_ = 0;
};

}  // namespace warpchalk
