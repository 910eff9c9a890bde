// Counts a run's steps in each unit and, on request, describes the latest in full.
#pragma once

#include <array>

#include "sim/machine/observer.hpp"
#include "sim/replay/replay.hpp"

namespace warpchalk {

// By Unit.
using StepCounts = std::array<u64, 3>;

constexpr u64 count_of(const StepCounts& counts, Unit unit) {
    return counts[static_cast<std::size_t>(unit)];
}

class StepRecorder : public Observer {
public:
    StepRecorder() : Observer(accesses | faults | blocks) { follow(true); }

    void on_access(const WarpView& warp, const WarpAccess& access) override;
    void on_fault(const WarpView& warp, const MemoryFault& fault) override;
    void on_executed(const WarpView& warp, const Executed& executed) override;

    const StepCounts& counts() const { return counts_; }
    Position position() const { return count_of(counts_, Unit::instruction); }
    void restart_from(const StepCounts& counts);
    void describe(bool on) { describing_ = on; }
    // The latest step that was executed while describing.
    const Step& step() const { return step_; }

private:
    StepAccess& access_of(AccessKind kind, u32 width);

    StepCounts counts_{};
    bool describing_ = false;
    bool accessed_ = false;
    std::shared_ptr<StepAccess> access_;
    Step step_;
};

}  // namespace warpchalk
