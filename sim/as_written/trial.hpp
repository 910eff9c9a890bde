// Runs some blocks of a launch and leaves no trace: memory is put back, and output and child launches are dropped.
//
// A GPU may start blocks in any order and pause them anywhere, so whatever a trial does, a real run could do too. A
// block that waits for one which is not part of the trial simply gets no further.
#pragma once

#include <optional>
#include <vector>

#include "sim/machine/grid_run.hpp"

namespace warpchalk {

class Trial final : private Observer {
public:
    Trial(const Launch& launch, GlobalMemory& memory, std::vector<Observer*> observers,
          Schedule schedule = Schedule::in_order);
    ~Trial() override;

    // Blocks that were running are left where they stand.
    void turn_to(u64 first_block, u64 count);
    // Each gives the number of warp instructions executed. The second also stops once the resident blocks have ended.
    u64 run(u64 budget) { return advance(budget, false); }
    u64 run_residents(u64 budget) { return advance(budget, true); }
    // Only for as long as an observer is Undecided.
    u64 run_until_decided(u64 budget);

    // Of the blocks that it last turned to.
    bool finished() const { return !stopped_ && grid_->is_between_blocks() && grid_->blocks_left() == 0; }
    u64 blocks_left() const { return grid_->blocks_left(); }
    Counts counts() const;
    bool is_between_blocks() const { return grid_->is_between_blocks(); }

private:
    u64 advance(u64 budget, bool only_residents);
    bool wants(const Region& region, AccessKind kind) const override;
    void on_access(const WarpView& warp, const WarpAccess& access) override;
    void on_fault(const WarpView& warp, const MemoryFault& fault) override;

    const Launch& launch_;
    GlobalMemory& memory_;
    std::vector<Observer*> observers_;
    Schedule schedule_;
    std::optional<GridRun> grid_;
    bool has_variables_ = false;
    bool stopped_ = false;  // It met something that it must not or cannot do.
};

}  // namespace warpchalk
