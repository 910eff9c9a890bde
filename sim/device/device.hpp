// The simulated GPU between launches: its memory, its programs, and the launches that wait to run.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "sim/machine/execution.hpp"
#include "sim/model/recording.hpp"

namespace warpchalk {

class Device {
    struct Queue {
        std::vector<ChildLaunch> waiting;                // The next is last.
        std::map<u32, std::vector<ChildLaunch>> behind;  // What follows each launch that is set aside.
        u32 launches_begun = 0;
        u32 programs_loaded = 0;
    };

public:
    struct Snapshot {
        GlobalMemory::Snapshot memory;
        Queue queue;
    };

    explicit Device(const Machine& machine) : machine_(machine) {}

    // A launch is only queued. Throws InputError for an event that makes no sense.
    void apply(const HostEvent& event);
    // Takes the next launch from the queue, and numbers it.
    std::optional<Launch> begin_launch();
    // Also makes the threads' copies that are next in turn, and gives them as the host's would be, each with the
    // launch that stood for it in the queue.
    std::vector<std::pair<HostEvent, Launch>> end_launch(const Launch& launch, std::vector<ChildLaunch> children);
    // Its relatives that have yet to run leave the queue with it, and come back with it.
    void set_aside(u32 launch) { queue_.behind[launch] = std::exchange(queue_.waiting, {}); }
    void take_up(u32 launch) { queue_.waiting = std::move(queue_.behind.extract(launch).mapped()); }
    void cancel_launches() { queue_.waiting.clear(); }
    bool has_launches() const { return !queue_.waiting.empty(); }

    GlobalMemory& memory() { return memory_; }
    const GlobalMemory& memory() const { return memory_; }
    const Sources& sources() const { return sources_; }
    const Program& program(u32 index) const;
    // Where the bytes of a copy go.
    Address target_of(const host::CopyIn& copy) const;

    Snapshot snapshot() { return {memory_.snapshot(), queue_}; }
    void restore(const Snapshot& snapshot);

private:
    void perform(const host::AddSource& add, const SourceLine& where);
    void perform(const host::LoadProgram& load, const SourceLine& where);
    void perform(const host::Allocate& allocate, const SourceLine& where);
    void perform(const host::Free& free, const SourceLine& where);
    void perform(const host::CopyIn& copy, const SourceLine& where);
    void perform(const host::CopyOut& copy, const SourceLine& where) const;
    void perform(const host::CopyWithin& copy, const SourceLine& where);
    void perform(const host::Fill& fill, const SourceLine& where);
    void perform(const host::LibraryCall& call, const SourceLine& where);
    void perform(const host::LaunchKernel& request, const SourceLine& where);

    const Machine& machine_;
    GlobalMemory memory_;
    Queue queue_;
    // These only grow: what a replay meets again is already here.
    Sources sources_;
    std::vector<std::unique_ptr<Program>> programs_;
};

}  // namespace warpchalk
