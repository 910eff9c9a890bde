// Counts a run's steps in each unit and, on request, describes the latest in full.
#pragma once

#include <array>
#include <optional>

#include "sim/machine/observer.hpp"
#include "sim/replay/replay.hpp"

namespace warpchalk {

// By Unit.
using StepCounts = std::array<u64, 3>;

constexpr u64 count_of(const StepCounts& counts, Unit unit) {
    return counts[static_cast<std::size_t>(unit)];
}

// Accesses are counted as they are made, which costs little. Lines are counted only on request, and whoever runs the
// machine says how many instructions it executed.
class StepRecorder : public Observer {
public:
    StepRecorder() : Observer(accesses | faults | synchronisation | blocks) {}

    void on_access(const WarpView& warp, const WarpAccess& access) override;
    void on_uncounted(const WarpView& warp, const UncountedAccess& access) override;
    void on_fault(const WarpView& warp, const MemoryFault& fault) override;
    void on_warp_sync(const WarpView& warp, const WarpSync& sync) override;
    void on_executed(const WarpView& warp, const Executed& executed) override;

    const StepCounts& counts() const { return counts_; }
    Position position() const { return count_of(counts_, Unit::instruction); }
    void arrive_at(Position position) { counts_[static_cast<std::size_t>(Unit::instruction)] = position; }
    void restart_from(const StepCounts& counts);

    struct Mode {
        bool counts_lines = false;
        bool describes = false;  // Only for one instruction at a time.
        Observer* downstream = nullptr;
    };
    void set_mode(const Mode& mode);
    // The latest step that was executed while describing.
    const Step& step() const { return step_; }

private:
    void count_access(const WarpView& warp);
    StepAccess& access_of(AccessKind kind, u32 width);

    StepCounts counts_{};
    Mode mode_;
    std::optional<StepName> latest_access_;
    std::shared_ptr<StepAccess> access_;
    Step step_;
};

}  // namespace warpchalk
