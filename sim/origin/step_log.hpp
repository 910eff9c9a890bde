// A stretch of a run, kept in just enough detail to be read backwards for the flow of data.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/machine/observer.hpp"
#include "sim/model/step.hpp"

namespace warpchalk {

struct LoggedAccess {
    AccessKind kind = AccessKind::load;
    bool refused = false;
    u32 width = 0;
    LaneMask lanes = 0;
    std::optional<Region> region;
    Address lowest = 0;
    u64 span = 0;
    std::size_t words = 0;  // Each lane's address.
};

struct LoggedStep {
    Position position = 0;
    u64 block = 0;
    u32 warp = 0;
    Pc pc = 0;
    LaneMask lanes = 0;  // Whose guard held.
    u32 depth = 0;
    u32 local_start = 0;  // Of its frame.
    Pc call_pc = no_pc;   // That made its frame.
    // A `_sync` operation is logged twice: as its lanes arrive, and as it completes, which may be steps later.
    bool completes = false;
    LaneMask first_choice = 0;  // Of `selp`.
    std::size_t words = 0;      // Where it completes: for each lane, which lanes it took from and what it brought.
    u32 first_access = 0;
    u32 access_count = 0;
};

class StepLog final : public Observer {
public:
    // `start` is the position that the stretch begins at.
    explicit StepLog(Position start) : Observer(accesses | faults | synchronisation), position_(start) { follow(true); }

    void on_access(const WarpView& warp, const WarpAccess& access) override;
    void on_uncounted(const WarpView& warp, const UncountedAccess& access) override;
    void on_fault(const WarpView& warp, const MemoryFault& fault) override;
    void on_warp_sync(const WarpView& warp, const WarpSync& sync) override;
    void on_executed(const WarpView& warp, const Executed& executed) override;

    const std::vector<LoggedStep>& steps() const { return steps_; }
    std::span<const LoggedAccess> accesses_of(const LoggedStep& step) const {
        return std::span(accesses_).subspan(step.first_access, step.access_count);
    }
    Address address(const LoggedAccess& access, u32 lane) const {
        return words_[access.words + rank(access.lanes, lane)];
    }
    LaneMask partners(const LoggedStep& step, u32 lane) const {
        return words_[step.words + 2 * rank(step.lanes, lane)];
    }
    u64 brought(const LoggedStep& step, u32 lane) const { return words_[step.words + 2 * rank(step.lanes, lane) + 1]; }

private:
    static std::size_t rank(LaneMask lanes, u32 lane) { return lane_count(lanes & first_lanes(lane)); }
    LoggedStep step_at(const WarpView& warp, LaneMask lanes) const;

    Position position_;
    std::vector<LoggedStep> steps_;
    std::vector<LoggedStep> completed_;  // During the instruction that is being executed.
    std::vector<LoggedAccess> accesses_;
    u32 first_access_ = 0;
    std::vector<u64> words_;
};

}  // namespace warpchalk
