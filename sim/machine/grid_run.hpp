// Runs one launch: which blocks are resident, and which warp moves next.
//
// Turns are taken within a small group of blocks, and groups run in order. The group widens when its warps do nothing
// but wait for blocks that have not started.
#pragma once

#include <span>
#include <vector>

#include "sim/base/function_ref.hpp"
#include "sim/machine/execution.hpp"
#include "sim/model/settings.hpp"

namespace warpchalk {

// Some lanes that have not finished, and where they stand.
struct StuckLanes {
    u64 block = 0;
    u32 warp = 0;
    LaneMask lanes = 0;
    Pc pc = 0;  // In the user's code.
    Wait wait = Wait::none;
    bool at_join = false;  // They wait for other lanes of their warp to catch up.
};

class GridRun {
public:
    enum class Status : u8 {
        running,
        finished,
        deadlocked,  // Unless its memory is written from outside.
        waiting,     // It seems to wait for that, but might yet go on by itself.
    };

    // Everything that changes as a grid runs, apart from global memory.
    struct State {
        Status status = Status::running;
        u64 executed = 0;  // Warp instructions.
        u64 blocks_started = 0;
        u64 blocks_done = 0;
        std::vector<Block> blocks;  // By place. Those with no live threads wait to be reused.
        u32 resident = 0;
        u32 place = 0;  // With `warp`: whose turn it is, or was last.
        u32 warp = 0;
        bool in_turn = false;
        bool chosen = false;  // The turn is one of Settings::turns.
        u64 random = 0;
        std::vector<u64> stalls;  // Digests of the latest moments at which every warp was spinning.
        GridEffects effects;
    };

    GridRun(const Launch& launch, const Settings& settings, GlobalMemory& memory, std::span<Observer* const> observers,
            State state);

    // Executes at most `budget` warp instructions, and gives their number. It stops short only if the status changes.
    u64 run(u64 budget) { return run(budget, false); }
    // It also stops where one of the warps that are wanted is about to make a step.
    using WarpTest = FunctionRef<bool(u64 block, u32 warp)>;
    u64 run_up_to(WarpTest is_wanted, u64 budget) { return run(budget, false, &is_wanted); }

    // Only then can its status become `waiting`.
    void allow_waiting(bool allowed) { may_wait_ = allowed; }
    // After a deadlock or a wait. It goes on as if it had never stopped.
    void resume();

    // These are for running blocks by other means, under the `in-order` schedule.
    // It also stops once no block is resident.
    u64 run_residents(u64 budget) { return run(budget, true); }
    bool is_between_blocks() const { return state_.resident == 0; }
    u64 blocks_left() const { return block_count_ - state_.blocks_started; }
    // Between blocks: the next ones have been run elsewhere, with so many instructions in all.
    void skip_blocks(u64 count, u64 instructions);
    // Between blocks: from now on it runs just these, and is then finished.
    void confine_to(u64 first, u64 count);
    // Counts as its own what another has done under `confine_to`. Of those with unfinished blocks, it keeps the
    // earliest's.
    void absorb(const GridRun& part);

    const State& state() const { return state_; }
    Status status() const { return state_.status; }
    GridEffects& effects() { return state_.effects; }
    const Execution& execution() const { return execution_; }
    Execution& execution() { return execution_; }
    // The warp whose turn it is comes first.
    std::vector<StuckLanes> unfinished_lanes() const;
    // The next blocks to start, as far as the GPU has room for them now.
    std::vector<u64> blocks_to_come(u64 most) const;
    u64 digest() const;

private:
    u64 run(u64 budget, bool only_residents, const WarpTest* stops_at = nullptr);
    bool begin_turn();
    u64 apply_chosen_turns();
    void give_turn(const ChosenTurn& turn);
    bool next_in_order();
    bool next_in_reverse();
    bool next_at_random();
    void end_turn(Block& block, Warp& warp, TurnEnd how);
    void start_blocks(u64 count);
    u64 block_in_turn(u64 turn) const;
    void break_stall();
    u64 residency_limit() const;

    const Launch& launch_;
    Schedule schedule_;
    u64 seed_;
    u64 block_count_;
    bool may_wait_ = false;
    std::vector<ChosenTurn> turns_;  // Of this launch, in order.
    State state_;
    Execution execution_;
};

}  // namespace warpchalk
