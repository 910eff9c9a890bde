// A simulated GPU with its analyses, driven by host events. The runtime and a Recording drive it alike, which is why
// they give the same report.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "sim/machine/program.hpp"
#include "sim/model/recording.hpp"
#include "sim/model/report.hpp"
#include "sim/model/run_control.hpp"

namespace warpchalk {

class Observer;
class Runner;
namespace timeline {
class Timekeeper;
}

enum class Outcome : u8 {
    done,
    // The kernel ran to its end, but a GPU would have stopped it.
    illegal_address,
    misaligned_address,
    // The kernel was stopped.
    assertion_failed,
    trapped,
    // The run cannot go on; the report says why.
    no_progress,
    out_of_time,
    unsupported,
    interrupted,
};

constexpr bool ends_run(Outcome outcome) {
    return outcome >= Outcome::no_progress;
}

// A launch that was set aside, since it spins on global memory.
struct WaitingLaunch {
    u32 launch = 0;                 // The host's own, which a `Resume` names. It may be a child of it that spins.
    bool stuck = false;             // Nothing but a write to that memory can make it go on.
    std::map<Address, u32> polled;  // Widths, by address.
    u64 seen = 0;                   // A digest of what they held.
};

class Simulation {
public:
    explicit Simulation(const Settings& settings, RunControl control = {});
    ~Simulation();
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;

    // A launch runs to its end, with its children, unless it may wait and does. Throws InputError for an event that
    // makes no sense, such as a copy outside any allocation, and std::bad_alloc for an allocation that this computer
    // cannot hold.
    Outcome apply(const HostEvent& event);

    // From now on. Both must outlive the last event.
    void watch(Observer& observer, std::function<void(const HostEvent&)> on_event);

    // Null unless it is set aside.
    const WaitingLaunch* waiting(u32 launch) const;
    // Whether what it polls has changed since.
    bool has_news(const WaitingLaunch& launch) const;
    // The number of the next.
    u32 launches_begun() const;

    const Program& program(u32 index) const;
    // The allocation that an address lies in or has most plausibly run out of, even if it was freed; else null.
    const Allocation* allocation_near(Address address) const;
    // In the order in which they were made.
    std::vector<Allocation> live_allocations() const;
    // False if the bytes are not all within one live allocation.
    bool read(Address address, std::span<std::byte> bytes) const;

    bool has_waited_for(u32 event, u32 thread) const;
    // What a host thread, or a host function of that stream, has not waited for. In the order of their addresses.
    std::vector<PendingBytes> pending_for_host(StreamId stream, u32 thread) const;
    // Whether applying the access would give a finding, or order anything.
    bool concerns(const host::Access& access, StreamId stream, u32 thread) const;
    // While this stays the same, so do the answers of the last two.
    u64 order_changes() const;

    timeline::Timekeeper& timekeeper();

    // Of all events so far.
    Report report() const;

private:
    std::unique_ptr<Runner> runner_;
    std::function<void(const HostEvent&)> on_event_;
};

// Applies every event, or those up to one that ends the run.
Report simulate(const Recording& recording, RunControl control = {});

}  // namespace warpchalk
