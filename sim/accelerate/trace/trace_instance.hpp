// One core's copy of a trace: the block that it is played on, and the counts of the plays that need no step to count.
#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "sim/accelerate/trace/block_trace.hpp"
#include "sim/analysis/common/load_joiner.hpp"

namespace warpchalk {

class TraceInstance {
public:
    struct LineLoads {
        u32 base = 0;
        u32 first_step = 0;
        JoinedLoads loads;
    };

    explicit TraceInstance(std::shared_ptr<const BlockTrace> trace);

    const BlockTrace& trace() const { return *trace_; }
    Block& block() { return block_; }

    // Makes ready for block `index`. False if a delta is out of its limits there.
    bool place(TraceExecution& execution, u64 index);
    // Asks who is to be sent known accesses, of the observers that have a bit in `among`.
    void find_listeners(const Execution& execution, u32 among);
    // Only those observers are sent this base's known loads.
    void limit_load_listeners(u32 base, u32 among) { bases_[base].load_listeners &= among; }
    // The known loads, by base and line. They are worked out when first asked for.
    const std::vector<LineLoads>& line_loads(const Kernel& kernel);
    u64 shift_of(u32 base) const { return bases_[base].delta; }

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
    std::optional<std::vector<LineLoads>> line_loads_;
    u64 plays_ = 0;
};

}  // namespace warpchalk
