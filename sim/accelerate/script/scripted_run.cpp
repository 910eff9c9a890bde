#include "sim/accelerate/script/scripted_run.hpp"

#include <algorithm>

#include "sim/accelerate/script/script_writer.hpp"
#include "sim/machine/frames.hpp"

namespace warpchalk {
namespace {

// Writing a script costs as much as interpreting some twenty blocks.
constexpr u64 blocks_that_repay_a_script = 96;
constexpr u64 growth_of_wait_to_write = 6;
// Enough for the inside of a grid, and for its edges.
constexpr std::size_t most_scripts = 4;
constexpr u32 longest_rest_doublings = 10;

}  // namespace

ScriptedRun::ScriptedRun(GridRun& grid, u64& played, const ScriptedRun& earlier, Observer& lookout)
    : grid_(grid),
      played_(played),
      lookout_(&lookout),
      parts_(earlier.parts_),
      blocks_to_write_after_(earlier.blocks_to_write_after_) {}

void ScriptedRun::run(u64 budget) {
    const GridRun::State& state = grid_.state();
    const u64 end = state.executed + budget;
    while (state.status == GridRun::Status::running && state.executed < end) {
        if (grid_.is_between_blocks() && grid_.blocks_left() != 0) {
            if (play_block()) continue;
            if (player_) player_->invalidate();
            latest_block_began_ = state.executed;
            if (should_write()) {
                write();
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

bool ScriptedRun::play_block() {
    if (parts_.empty() || is_followed(grid_.execution())) return false;
    if (!player_) player_ = std::make_unique<ScriptPlayer>(grid_.execution(), lookout_);
    for (auto part = parts_.begin(); part != parts_.end(); ++part) {
        if (part->rest != 0) {
            --part->rest;
        } else if (player_->play(part->copy, grid_.state().blocks_started)) {
            grid_.skip_block(part->copy.script().instructions);
            ++played_;
            part->misses = 0;
            std::rotate(parts_.begin(), part, part + 1);
            return true;
        } else {
            part->rest = (u64{1} << std::min(part->misses++, longest_rest_doublings)) / 4;
        }
    }
    return false;
}

bool ScriptedRun::should_write() const {
    const u64 blocks_to_come = grid_.execution().launch().grid.count() - grid_.state().blocks_started;
    return blocks_interpreted_ >= blocks_to_write_after_ && blocks_to_come >= blocks_that_repay_a_script &&
           latest_block_length_ < long_turn_instructions;
}

void ScriptedRun::write() {
    blocks_interpreted_ = 0;
    blocks_to_write_after_ *= growth_of_wait_to_write;
    const std::shared_ptr<const BlockScript> script = write_script(grid_);
    if (!script) return;
    hand_over_counts();
    if (parts_.size() == most_scripts) parts_.pop_back();
    parts_.insert(parts_.begin(), {ScriptCopy(script)});
}

void ScriptedRun::hand_over_counts() {
    if (player_) player_->hand_over_counts();
    for (Part& part : parts_) part.copy.hand_over_counts(grid_.execution().counts());
}

}  // namespace warpchalk
