// Lays a run's events on the machine's time axis. The report's timeline takes the host's own code to cost nothing, so
// it is the same on every computer. A running program has a second, which its runtime keeps in step with the host's
// time.
#pragma once

#include <memory>

#include "sim/timeline/pacing.hpp"

namespace warpchalk::timeline {

class Timekeeper {
public:
    Timekeeper(const Machine& machine, const GlobalMemory& memory) : costs_(costs_of(machine)), memory_(memory) {}

    // Once the event has taken effect, and before its launches run.
    void note(const HostEvent& event, u32 next_launch);
    // Null if nothing that a launch may touch lies across the bus.
    std::unique_ptr<BusWatcher> watch_launch() const;
    // `family` is the host's launch that led to it.
    void end_launch(const Launch& launch, u32 family, const KernelEstimate* estimate, const BusWatcher* watcher);
    void note_child_copy(const HostEvent& copy, const Launch& request, u32 family);
    void end_family(u32 family);

    Timeline timeline() const { return plan_.timeline(); }

    // Before the first event.
    void go_live() { live_.emplace(costs_, false); }
    // Null unless it has gone live.
    StreamTimes* live() { return live_ ? &live_->streams() : nullptr; }
    // The managed pages that the latest event has brought to the device.
    std::vector<Stretch> take_arrivals() { return pages_.take_arrivals(); }
    // Why, by kernel. Such a launch takes no time but that of its start.
    const std::map<std::string, std::string>& without_estimate() const { return without_estimate_; }

private:
    MovedBytes move_pages(const host::Action& action);

    const Costs& costs_;
    const GlobalMemory& memory_;
    ManagedPages pages_;
    u64 pinned_blocks_ = 0;
    u64 operations_ = 0;
    Pacing plan_{costs_, true};
    std::optional<Pacing> live_;
    std::map<std::string, std::string> without_estimate_;
};

}  // namespace warpchalk::timeline
