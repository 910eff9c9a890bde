// One core's copy of a trace: the block that it is played on, and the counts of the plays that need no step to count.
// A short trace also has a batch, which plays a row of blocks at a time, so that analyses are asked about them only
// once.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "sim/accelerate/trace/compiled_trace.hpp"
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
    // Null if the trace does not suit one.
    std::unique_ptr<TraceInstance> make_batch(const Execution& grid) const;

    TraceInstance(TraceInstance&&) noexcept = default;
    TraceInstance& operator=(TraceInstance&&) noexcept = default;

    const BlockTrace& trace() const { return *trace_; }
    const std::shared_ptr<const BlockTrace>& shared_trace() const { return trace_; }
    Block& block() { return block_; }
    // The one that was placed.
    TracedBlock traced_block() const { return {footprint_, index_, shifts_}; }
    u32 blocks() const { return blocks_; }

    // From `index` on. False if a delta is out of its limits there.
    bool fits(const Launch& launch, u64 index) const;
    // Makes ready for blocks that it fits. False if an array has been freed.
    bool place(TraceExecution& execution, u64 index);
    TraceBase& base(u32 number) { return bases_[number]; }
    // After the bases have been given other listeners.
    void forget_code() { code_ = nullptr; }
    // False if a step stopped it short.
    bool run(TraceExecution& execution);

    // The known loads, by base and line. They are worked out when first asked for.
    const std::vector<LineLoads>& line_loads(const Kernel& kernel);
    u64 shift_of(u32 base) const { return base != 0 ? shifts_[base - 1] : 0; }

    // The block that was placed has been played to its end.
    void count_play(const Machine& machine);
    void hand_over_counts(std::vector<Counts>& counts);

private:
    // Of one base, at one place within a line.
    struct Phase {
        std::vector<std::pair<u32, Counts>> counts;  // Of one play, by counter.
        u64 plays = 0;
    };

    // What is worked out once for a trace and its batch.
    struct Common {
        std::shared_ptr<BlockFootprint> footprint;  // Of one block.
        u64 accesses = 0;                           // Within it.
        std::map<CompiledTrace::Watched, CompiledTrace> code;
        bool has_fitted = false;
    };

    TraceInstance(std::shared_ptr<const BlockTrace> trace, const Execution& grid, u32 blocks,
                  std::shared_ptr<Common> common);

    void prepare_code(const Launch& launch);
    void move_on(const Launch& launch, u32 block);
    void prefetch();
    Phase phase_of(const BlockTrace::Base& base, u64 shift, const Machine& machine) const;

    std::shared_ptr<const BlockTrace> trace_;
    u32 blocks_;
    std::shared_ptr<Common> common_;
    Block block_;
    std::vector<u64> terms_;
    std::vector<TraceBase> bases_;
    std::shared_ptr<BlockFootprint> footprint_;
    std::vector<u64> shifts_;
    u64 index_ = 0;
    const CompiledTrace* code_ = nullptr;
    // These two are by part, and go with the code.
    std::vector<std::vector<ByteSet::Stretch>> stored_pages_;
    std::vector<std::span<const ByteSet::Word>> prefetched_;
    std::vector<Phase*> phases_;  // By base, and by place within a line.
    std::deque<Phase> known_phases_;
    std::optional<std::vector<LineLoads>> line_loads_;
    u64 plays_ = 0;  // That have not been handed over.
};

}  // namespace warpchalk
