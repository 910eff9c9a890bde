#include "sim/device/simulation.hpp"

#include "sim/device/runner.hpp"

namespace warpchalk {

Simulation::Simulation(const Settings& settings, RunControl control)
    : runner_(std::make_unique<Runner>(settings, std::move(control))) {}

Simulation::~Simulation() = default;

Outcome Simulation::apply(const HostEvent& event) {
    if (on_event_) on_event_(event);
    return runner_->apply(event);
}

void Simulation::watch(Observer& observer, std::function<void(const HostEvent&)> on_event) {
    runner_->set_hooks({.observer = &observer});
    on_event_ = std::move(on_event);
}

const WaitingLaunch* Simulation::waiting(u32 launch) const {
    return runner_->waiting(launch);
}

bool Simulation::has_news(const WaitingLaunch& launch) const {
    return runner_->digest_of(launch.polled) != launch.seen;
}

u32 Simulation::launches_begun() const {
    return runner_->launches_begun();
}

const Program& Simulation::program(u32 index) const {
    return runner_->device().program(index);
}

const Allocation* Simulation::allocation_near(Address address) const {
    const GlobalMemory& memory = runner_->device().memory();
    const std::optional<Region> region = memory.region_near(address);
    return region ? &memory.allocations()[region->id] : nullptr;
}

std::vector<Allocation> Simulation::live_allocations() const {
    std::vector<Allocation> live = runner_->device().memory().allocations();
    std::erase_if(live, [](const Allocation& allocation) { return allocation.freed; });
    return live;
}

bool Simulation::read(Address address, std::span<std::byte> bytes) const {
    return runner_->device().memory().read(address, bytes);
}

bool Simulation::has_waited_for(u32 event, u32 thread) const {
    return runner_->order().has_waited_for(event, thread);
}

std::vector<PendingBytes> Simulation::pending_for_host(StreamId stream, u32 thread) const {
    return runner_->order().pending_for_host({stream, thread});
}

bool Simulation::concerns(const host::Access& access, StreamId stream, u32 thread) const {
    return runner_->order().concerns(access, {stream, thread});
}

u64 Simulation::order_changes() const {
    return runner_->order().changes();
}

timeline::Timekeeper& Simulation::timekeeper() {
    return runner_->timekeeper();
}

Report Simulation::report() const {
    return runner_->report();
}

Report simulate(const Recording& recording, RunControl control) {
    Runner runner(recording.settings, std::move(control));
    for (const HostEvent& event : recording.events)
        if (ends_run(runner.apply(event))) break;
    return runner.report(recording);
}

}  // namespace warpchalk
