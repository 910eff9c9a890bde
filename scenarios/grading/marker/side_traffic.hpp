// Reads and writes that are not loads and stores, and that a budget counts as such all the same: those of atomics,
// textures and copies.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "scenarios/grading/marker/trial.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk::grading {

// Buffers by their names, and these two for all the rest.
using AtomicTargets = std::set<std::string>;
inline constexpr const char* any_shared_array = "__shared__";
inline constexpr const char* any_device_variable = "__device__";

// Adds what the run changes with atomics.
void gather_atomic_targets(Trial& trial, AtomicTargets& targets);

class SideTraffic {
public:
    // Atomics on `expected`, which are the reference's targets, count as atomics only.
    SideTraffic(const Exercise& exercise, const AtomicTargets& expected, Trial& trial);

    // As Replay::play, but a step that counts as this kind of access is shown as one, or as several.
    void play(Span span, std::optional<AccessKind> kind, const Replay::Visitor& visitor) const;
    // What to add to the report's counts.
    Counts counts() const;

private:
    bool counts_as(AccessKind kind, const StepAccess& atomic, const WarpView& warp) const;
    std::vector<StepAccess> accesses_of(const Step& step, const WarpView& warp, std::optional<AccessKind> kind) const;

    const AtomicTargets& expected_;
    Trial& trial_;
    AtomicTargets without_input_;
    std::map<StepName, std::vector<UncountedAccess>> uncounted_;
};

}  // namespace warpchalk::grading
