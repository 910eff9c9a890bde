// Gives each of the host's events its cost, and so its place in time.
#pragma once

#include <optional>
#include <set>

#include "sim/model/estimate.hpp"
#include "sim/timeline/bus_watcher.hpp"
#include "sim/timeline/family.hpp"
#include "sim/timeline/stream_times.hpp"

namespace warpchalk::timeline {

u64 operand_bytes(const host::LibraryCall& call);

// What an event does not say by itself.
struct EventFacts {
    u64 operation = 0;
    u32 next_launch = 0;
    MovedBytes migrated;
    const Allocation* freed = nullptr;
};

class Pacing {
public:
    // Only if it `keeps_work` has it a timeline.
    Pacing(const Costs& costs, bool keeps_work) : costs_(costs), keeps_work_(keeps_work) {}

    void note(const HostEvent& event, const EventFacts& facts);
    // `family` is the host's launch that led to it. An `estimate` may be null.
    void end_launch(const Launch& launch, u32 family, const KernelEstimate* estimate, const BusTraffic& traffic);
    void note_child_copy(const HostEvent& copy, const Launch& request, u32 family);
    void end_family(u32 family) { launches_.erase(family); }

    StreamTimes& streams() { return streams_; }
    Timeline timeline() const;

private:
    // The call that some work came from.
    struct Origin {
        StreamId stream = no_stream;
        u32 thread = 0;
        bool in_graph = false;
        bool continues = false;
        u64 operation = 0;
        SourceLine where;
        double began = 0;
        double issued = 0;
    };
    struct HostLaunch {
        Origin origin;
        std::optional<Family> family;  // Once it has ended.
        double resumed = 0;            // If it was set aside.
    };
    struct Logged {
        TimedWork work;
        Task first = no_task;
        Task last = no_task;
    };

    void take(const host::Allocate& allocate, const HostEvent& event, const EventFacts& facts);
    void take(const host::Free& free, const HostEvent& event, const EventFacts& facts);
    void take(const host::CopyIn& copy, const HostEvent& event, const EventFacts& facts);
    void take(const host::CopyOut& copy, const HostEvent& event, const EventFacts& facts);
    void take(const host::CopyWithin& copy, const HostEvent& event, const EventFacts& facts);
    void take(const host::Fill& fill, const HostEvent& event, const EventFacts& facts);
    void take(const host::LaunchKernel& launch, const HostEvent& event, const EventFacts& facts);
    void take(const host::CreateStream& made, const HostEvent& event, const EventFacts& facts);
    void take(const host::CreateEvent& made, const HostEvent& event, const EventFacts& facts);
    void take(const host::RecordEvent& record, const HostEvent& event, const EventFacts& facts);
    void take(const host::Wait& wait, const HostEvent& event, const EventFacts& facts);
    void take(const host::Access& access, const HostEvent& event, const EventFacts& facts);
    void take(const host::Resume& resume, const HostEvent& event, const EventFacts& facts);
    void take(const host::LibraryCall& call, const HostEvent& event, const EventFacts& facts);
    void take(const host::Migrate& migrate, const HostEvent& event, const EventFacts& facts);

    // The host spends that long in the call, unless the event is part of another's.
    Origin issue(const HostEvent& event, const EventFacts& facts, double host_seconds);
    Job transfer(Engine engine, const SizedCost& cost, u64 bytes) const;
    Job faults(const MovedBytes& moved) const;
    Task submit(const Origin& origin, Job job, WorkKind kind, u64 bytes, std::optional<u32> launch = {});
    void submit_faults(const Origin& origin, const MovedBytes& moved, std::optional<u32> launch = {});
    void log(const Origin& origin, Task task, WorkKind kind, u64 bytes, std::optional<u32> launch = {});
    void fault_on_host(const host::Migrate& migrate, const HostEvent& event, const EventFacts& facts);

    const Costs& costs_;
    bool keeps_work_;
    StreamTimes streams_{costs_.gaps};
    std::map<u32, HostLaunch> launches_;                   // Those whose families have yet to end.
    std::map<u32, std::set<std::string>> loaded_kernels_;  // By program.
    bool within_graph_ = false;
    Address after_host_fault_ = 0;
    std::vector<Logged> log_;
};

}  // namespace warpchalk::timeline
