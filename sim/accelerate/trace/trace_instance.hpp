// One core's copy of a trace: the block that it is played on, and the counts of the plays that need no step to count.
#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "sim/accelerate/trace/trace_footprint.hpp"
#include "sim/analysis/common/load_joiner.hpp"

namespace warpchalk {

class TraceInstance {
public:
    struct LineLoads {
        u32 base = 0;
        u32 first_step = 0;
        JoinedLoads loads;
    };

    TraceInstance(std::shared_ptr<const BlockTrace> trace, const Execution& grid);

    TraceInstance(TraceInstance&&) = default;
    TraceInstance& operator=(TraceInstance&&) = default;

    const BlockTrace& trace() const { return *trace_; }
    const std::shared_ptr<const BlockTrace>& shared_trace() const { return trace_; }
    Block& block() { return block_; }
    // The one that was placed.
    TracedBlock traced_block() const { return {footprint_, block_.index, shifts_}; }

    // Makes ready for block `index`. False if a delta is out of its limits there.
    bool place(TraceExecution& execution, u64 index);
    TraceBase& base(u32 number) { return bases_[number]; }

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
    std::shared_ptr<BlockFootprint> footprint_;
    std::vector<u64> shifts_;
    std::vector<std::pair<u64, Phase*>> latest_phases_;  // By base.
    std::unordered_map<u64, Phase> phases_;
    std::optional<std::vector<LineLoads>> line_loads_;
    u64 plays_ = 0;
};

}  // namespace warpchalk
