// Runs a grid's blocks in order, each by a trace of an earlier block where one fits, and otherwise by the interpreter.
// The result, the counts and the findings are the interpreter's.
#pragma once

#include <memory>
#include <vector>

#include "sim/accelerate/trace/trace_player.hpp"
#include "sim/machine/grid_run.hpp"

namespace warpchalk {

class TracedRun {
public:
    // `played` counts the blocks that a trace has run.
    TracedRun(GridRun& grid, u64& played) : grid_(grid), played_(played) {}
    // For other blocks of the same launch, starting with the traces that `earlier` has. `monitor` is the one among the
    // grid's observers that must see an access before it happens.
    TracedRun(GridRun& grid, u64& played, const TracedRun& earlier, Observer& monitor);

    // Executes about `budget` warp instructions, and ends between blocks if it can.
    void run(u64 budget);

private:
    struct Backoff {
        u32 misses = 0;  // In a row.
        u64 blocks = 0;  // To go by before it is tried again.
    };
    struct CachedTrace {
        CachedTrace(std::shared_ptr<const BlockTrace> trace, const Execution& grid, Backoff so_far)
            : instance(std::move(trace), grid), batch(instance.make_batch(grid)), backoff(so_far) {}

        TraceInstance instance;
        std::unique_ptr<TraceInstance> batch;
        Backoff backoff;
        Backoff batch_backoff;
    };

    bool play(TraceInstance& instance, Backoff& backoff);
    bool play_block();
    bool should_record() const;
    void record();
    void hand_over_counts();

    GridRun& grid_;
    u64& played_;
    Observer* monitor_ = nullptr;
    std::unique_ptr<TracePlayer> player_;
    std::vector<CachedTrace> cache_;  // The latest to have fitted comes first.
    u64 blocks_to_record_after_ = 1;
    u64 blocks_interpreted_ = 0;  // Since a trace was last recorded.
    u64 latest_block_began_ = 0;
    u64 latest_block_length_ = 0;
};

}  // namespace warpchalk
