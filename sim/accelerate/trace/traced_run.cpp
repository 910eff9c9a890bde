#include "sim/accelerate/trace/traced_run.hpp"

#include <algorithm>

#include "sim/accelerate/trace/trace_recorder.hpp"
#include "sim/machine/frames.hpp"

namespace warpchalk {
namespace {

// Recording a trace costs as much as interpreting some twenty blocks.
constexpr u64 blocks_that_repay_a_trace = 96;
constexpr u64 growth_of_wait_to_record = 6;
// Enough for the inside of a grid, and for its edges.
constexpr std::size_t most_traces = 4;
constexpr u32 most_backoff_doublings = 10;

}  // namespace

TracedRun::TracedRun(GridRun& grid, u64& played, const TracedRun& earlier, Observer& monitor)
    : grid_(grid), played_(played), monitor_(&monitor), blocks_to_record_after_(earlier.blocks_to_record_after_) {
    for (const CachedTrace& cached : earlier.cache_)
        cache_.emplace_back(cached.instance.shared_trace(), grid.execution(), cached.backoff);
}

void TracedRun::run(u64 budget) {
    const GridRun::State& state = grid_.state();
    const u64 end = state.executed + budget;
    while (state.status == GridRun::Status::running && state.executed < end) {
        if (grid_.is_between_blocks() && grid_.blocks_left() != 0) {
            if (play_block()) continue;
            if (player_) player_->invalidate();
            latest_block_began_ = state.executed;
            if (should_record()) {
                record();
                continue;
            }
            ++blocks_interpreted_;
        }
        const u64 executed = grid_.run_residents(budget);
        latest_block_length_ = state.executed - latest_block_began_;
        // The end of a long block is a rare chance to stop between two.
        if (latest_block_length_ > executed) break;
    }
    hand_over_counts();
}

bool TracedRun::play(TraceInstance& instance, Backoff& backoff) {
    if (backoff.blocks != 0) {
        --backoff.blocks;
        return false;
    }
    // Finding that out costs next to nothing.
    const u64 index = grid_.state().blocks_started;
    if (instance.blocks() > grid_.blocks_left() || !instance.fits(grid_.execution().launch(), index)) return false;
    if (!player_->play(instance, index)) {
        backoff.blocks = (u64{1} << std::min(backoff.misses++, most_backoff_doublings)) / 4;
        return false;
    }
    grid_.skip_blocks(instance.blocks(), instance.blocks() * instance.trace().instructions);
    played_ += instance.blocks();
    backoff.misses = 0;
    return true;
}

bool TracedRun::play_block() {
    if (cache_.empty() || is_followed(grid_.execution())) return false;
    if (!player_) player_ = std::make_unique<TracePlayer>(grid_.execution(), monitor_);
    for (auto cached = cache_.begin(); cached != cache_.end(); ++cached) {
        if (!(cached->batch && play(*cached->batch, cached->batch_backoff)) && !play(cached->instance, cached->backoff))
            continue;
        std::rotate(cache_.begin(), cached, cached + 1);
        return true;
    }
    return false;
}

bool TracedRun::should_record() const {
    const u64 blocks_to_come = grid_.execution().launch().grid.count() - grid_.state().blocks_started;
    return blocks_interpreted_ >= blocks_to_record_after_ && blocks_to_come >= blocks_that_repay_a_trace &&
           latest_block_length_ < long_turn_instructions;
}

void TracedRun::record() {
    blocks_interpreted_ = 0;
    blocks_to_record_after_ *= growth_of_wait_to_record;
    const std::shared_ptr<const BlockTrace> trace = record_block_trace(grid_);
    if (!trace) return;
    hand_over_counts();
    if (cache_.size() == most_traces) cache_.pop_back();
    cache_.emplace(cache_.begin(), trace, grid_.execution(), Backoff{});
}

void TracedRun::hand_over_counts() {
    if (player_) player_->hand_over_counts();
    for (CachedTrace& cached : cache_) {
        cached.instance.hand_over_counts(grid_.execution().counts());
        if (cached.batch) cached.batch->hand_over_counts(grid_.execution().counts());
    }
}

}  // namespace warpchalk
