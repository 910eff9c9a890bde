#include "sim/timeline/pacing.hpp"

#include <algorithm>

namespace warpchalk::timeline {
namespace {

// A copy from ordinary memory that is no larger goes into the stream with its call, which then returns.
constexpr u64 most_bytes_sent_with_call = 64 << 10;

// A recording may hold any bits.
double sensible(double seconds) {
    constexpr double most_seconds = 1e6;
    return seconds > 0 ? std::min(seconds, most_seconds) : 0;
}

// A scenario has no streams.
StreamId stream_or_legacy(StreamId stream) {
    return stream != no_stream ? stream : legacy_stream_id;
}

bool is_host_function(const HostEvent& event) {
    return event.call.find("Host") != std::string::npos || event.call == "cudaStreamAddCallback";
}

}  // namespace

u64 operand_bytes(const host::LibraryCall& call) {
    u64 bytes = 0;
    for (const host::Operand& input : call.inputs) bytes += input.bytes();
    for (const host::LibraryCall::Result& result : call.results) bytes += result.place.bytes();
    return bytes;
}

void Pacing::note(const HostEvent& event, const EventFacts& facts) {
    if (event.stream != no_stream) {
        if (event.in_graph && !within_graph_) streams_.host(event.thread) += costs_.calls.graph_launch;
        within_graph_ = event.in_graph;
    }
    std::visit(
        [&](const auto& action) {
            if constexpr (requires { this->take(action, event, facts); }) take(action, event, facts);
        },
        event.action);
}

Pacing::Origin Pacing::issue(const HostEvent& event, const EventFacts& facts, double host_seconds) {
    double& host = streams_.host(event.thread);
    const double began = host;
    if (!event.in_graph && !event.continues) host += host_seconds;
    return {.stream = event.stream,
            .thread = event.thread,
            .in_graph = event.in_graph,
            .continues = event.continues,
            .operation = facts.operation,
            .where = keeps_work_ && !event.callers.empty() ? event.callers.front() : SourceLine{},
            .began = began,
            .issued = host};
}

Job Pacing::transfer(Engine engine, const SizedCost& cost, u64 bytes) const {
    const double crowded = costs_.transfers.both_ways_bytes_per_second / cost.bytes_per_second;
    return {.engine = engine,
            .seconds = cost.of_bytes(bytes),
            .gap = cost.seconds,
            .pace_both_ways = engine == Engine::sms ? 1 : std::min(crowded, 1.0)};
}

Job Pacing::faults(const MovedBytes& moved) const {
    const Transfers& costs = costs_.transfers;
    const double first = moved.copied != 0 ? costs.fault_in.seconds : costs.first_touch.seconds;
    return {Engine::copy_in, first + costs.fault_in.of_bytes(moved.copied) + costs.first_touch.of_bytes(moved.fresh)};
}

void Pacing::log(const Origin& origin, Task task, WorkKind kind, u64 bytes, std::optional<u32> launch) {
    if (!keeps_work_) return;
    if (origin.continues && !log_.empty() && log_.back().work.kind == kind) {
        log_.back().work.bytes += bytes;
        log_.back().last = task;
        return;
    }
    log_.push_back({{.kind = kind,
                     .operation = origin.operation,
                     .stream = stream_or_legacy(origin.stream),
                     .launch = launch,
                     .bytes = bytes,
                     .where = origin.where,
                     .issued = origin.began},
                    task,
                    task});
}

Task Pacing::submit(const Origin& origin, Job job, WorkKind kind, u64 bytes, std::optional<u32> launch) {
    if (origin.continues) job.gap = 0;
    const StreamId stream = stream_or_legacy(origin.stream);
    const Task task = streams_.submit(stream, origin.issued, job);
    log(origin, task, kind, bytes, launch);
    if (!origin.in_graph && !origin.continues) streams_.keep_within_reach(stream, origin.thread);
    return task;
}

void Pacing::submit_faults(const Origin& origin, const MovedBytes& moved, std::optional<u32> launch) {
    if (moved.total() != 0) submit(origin, faults(moved), WorkKind::migration, moved.total(), launch);
}

void Pacing::take(const host::Allocate& allocate, const HostEvent& event, const EventFacts& facts) {
    const CallCosts& calls = costs_.calls;
    const SizedCost& cost = allocate.kind == AllocationKind::pinned    ? calls.allocate_pinned
                            : allocate.kind == AllocationKind::managed ? calls.allocate_managed
                                                                       : calls.allocate;
    if (!event.call.empty()) issue(event, facts, event.stream != no_stream ? calls.from_pool : cost.of(allocate.size));
}

void Pacing::take(const host::Free& /*free*/, const HostEvent& event, const EventFacts& facts) {
    if (facts.freed == nullptr) return;
    const CallCosts& calls = costs_.calls;
    const SizedCost& cost = facts.freed->kind == AllocationKind::pinned    ? calls.free_pinned
                            : facts.freed->kind == AllocationKind::managed ? calls.free_managed
                                                                           : calls.free;
    issue(event, facts, event.stream != no_stream ? calls.from_pool : cost.of(facts.freed->size));
}

// From ordinary memory, the host stages the bytes while the engine takes them.
void Pacing::take(const host::CopyIn& copy, const HostEvent& event, const EventFacts& facts) {
    const u64 bytes = copy.bytes.view.size();
    const SizedCost& cost = copy.from != 0 ? costs_.transfers.pinned_in : costs_.transfers.pageable_in;
    const Task task = submit(issue(event, facts, costs_.calls.copy), transfer(Engine::copy_in, cost, bytes),
                             WorkKind::copy_in, bytes);
    if (copy.from != 0 || event.in_graph) return;
    streams_.host(event.thread) += cost.of_bytes(bytes);
    if (bytes > most_bytes_sent_with_call) streams_.wait(event.thread, task);
}

void Pacing::take(const host::CopyOut& copy, const HostEvent& event, const EventFacts& facts) {
    const SizedCost& cost = copy.to != 0 ? costs_.transfers.pinned_out : costs_.transfers.pageable_out;
    const Task task = submit(issue(event, facts, costs_.calls.copy), transfer(Engine::copy_out, cost, copy.size),
                             WorkKind::copy_out, copy.size);
    if (event.stream == no_stream) streams_.wait(event.thread, task);
}

void Pacing::take(const host::CopyWithin& copy, const HostEvent& event, const EventFacts& facts) {
    submit(issue(event, facts, costs_.calls.copy_within), transfer(Engine::sms, costs_.transfers.within, copy.size),
           WorkKind::copy_within, copy.size);
}

void Pacing::take(const host::Fill& fill, const HostEvent& event, const EventFacts& facts) {
    const Origin origin = issue(event, facts, costs_.calls.fill);
    submit_faults(origin, facts.migrated);
    submit(origin, transfer(Engine::sms, costs_.transfers.fill, fill.size), WorkKind::fill, fill.size);
}

void Pacing::take(const host::LaunchKernel& launch, const HostEvent& event, const EventFacts& facts) {
    std::set<std::string>& loaded = loaded_kernels_[launch.program];
    double seconds = costs_.calls.launch;
    if (loaded.empty()) seconds += costs_.calls.load_program;
    if (loaded.insert(launch.kernel).second) seconds += costs_.calls.load_kernel;
    launches_[facts.next_launch] = {issue(event, facts, seconds)};
}

// It cannot end before the host has let it go on.
void Pacing::take(const host::Resume& resume, const HostEvent& event, const EventFacts& /*facts*/) {
    if (const auto found = launches_.find(resume.launch); found != launches_.end())
        found->second.resumed = streams_.host(event.thread);
}

void Pacing::end_launch(const Launch& launch, u32 family, const KernelEstimate* estimate, const BusTraffic& traffic) {
    auto& [origin, relatives, resumed] = launches_.at(family);
    Job job{.engine = Engine::sms, .gap = origin.in_graph ? costs_.gaps.graph_node : costs_.gaps.kernel};
    if (estimate != nullptr && estimate->lacks.empty()) {
        job.seconds = sensible(estimate->seconds);
        job.share = sensible(estimate->share_of_machine);
    }
    if (traffic.mapped_read != 0)
        job.seconds = std::max(job.seconds, costs_.transfers.mapped_read.of(traffic.mapped_read));
    if (traffic.mapped_written != 0)
        job.seconds = std::max(job.seconds, costs_.transfers.mapped_write.of(traffic.mapped_written));
    const StreamId stream = stream_or_legacy(origin.stream);
    if (relatives) {
        if (traffic.migrated.total() != 0) job.seconds += faults(traffic.migrated).seconds;
        const Task task = relatives->add(streams_.engines(), costs_.gaps, launch, job);
        origin.where = launch.where;
        log(origin, task, WorkKind::kernel, 0, launch.index);
        streams_.extend(stream, task);
    } else {
        submit_faults(origin, traffic.migrated, launch.index);
        relatives.emplace(launch.index, submit(origin, job, WorkKind::kernel, 0, launch.index));
    }
    if (resumed != 0) streams_.extend(stream, streams_.engines().add({}, resumed, {}));
}

void Pacing::note_child_copy(const HostEvent& copy, const Launch& request, u32 family) {
    const auto* within = std::get_if<host::CopyWithin>(&copy.action);
    const auto* fill = std::get_if<host::Fill>(&copy.action);
    if (within == nullptr && fill == nullptr) return;
    auto& [origin, relatives, resumed] = launches_.at(family);
    const u64 bytes = fill != nullptr ? fill->size : within->size;
    const Job job = transfer(Engine::sms, fill != nullptr ? costs_.transfers.fill : costs_.transfers.within, bytes);
    const Task task = relatives->add(streams_.engines(), costs_.gaps, request, job);
    origin.where = request.where;
    log(origin, task, fill != nullptr ? WorkKind::fill : WorkKind::copy_within, bytes);
    streams_.extend(stream_or_legacy(origin.stream), task);
}

void Pacing::take(const host::CreateStream& made, const HostEvent& event, const EventFacts& facts) {
    streams_.add_stream(made.stream, made.kind);
    if (made.kind != StreamKind::graph_branch) issue(event, facts, costs_.calls.create_stream);
}

void Pacing::take(const host::CreateEvent& /*made*/, const HostEvent& event, const EventFacts& facts) {
    issue(event, facts, costs_.calls.create_event);
}

// Those of a graph's launch stand for its edges, and the last for its end.
void Pacing::take(const host::RecordEvent& record, const HostEvent& event, const EventFacts& facts) {
    const bool ends_graph = event.call == "cudaGraphLaunch";
    const Origin origin = issue(event, facts, ends_graph ? 0 : costs_.calls.record);
    const double gap = event.in_graph ? 0 : ends_graph ? costs_.gaps.graph : costs_.gaps.record;
    streams_.mark(record.event, streams_.submit(event.stream, origin.issued, {.gap = gap}));
}

void Pacing::take(const host::Wait& wait, const HostEvent& event, const EventFacts& facts) {
    if (event.stream == no_stream) {
        // The runtime tells of this only in case a host function has signalled.
        if (wait.awaited == host::Awaited::stream && is_host_function(event)) return;
        // Other calls wait as part of what they do.
        if (event.call.ends_with("Synchronize") || event.call.ends_with("Query"))
            issue(event, facts, costs_.calls.synchronize);
        return streams_.wait(event.thread, wait);
    }
    const bool on_itself = wait.awaited == host::Awaited::stream && wait.id == event.stream;
    const bool calls_host = on_itself && is_host_function(event);
    const Origin origin = issue(event, facts, calls_host ? costs_.calls.host_function : costs_.calls.stream_wait);
    const After other{on_itself ? no_task : streams_.awaited_by(wait), event.in_graph ? 0 : costs_.gaps.other_stream};
    streams_.submit(event.stream, origin.issued, {.gap = calls_host ? costs_.gaps.host_function : 0}, other);
}

// Which work set the flag is not known here.
void Pacing::take(const host::Access& access, const HostEvent& event, const EventFacts& /*facts*/) {
    if (access.polls && !access.writes && event.stream == no_stream)
        streams_.wait(event.thread, host::Wait{host::Awaited::device});
}

void Pacing::take(const host::LibraryCall& call, const HostEvent& event, const EventFacts& facts) {
    const Origin origin = issue(event, facts, sensible(call.host_seconds));
    submit_faults(origin, facts.migrated);
    const double gap = event.in_graph ? costs_.gaps.graph_node : costs_.gaps.kernel;
    submit(origin, {Engine::sms, sensible(call.seconds), gap}, WorkKind::library, operand_bytes(call));
}

void Pacing::take(const host::Migrate& migrate, const HostEvent& event, const EventFacts& facts) {
    if (event.stream == no_stream) return fault_on_host(migrate, event, facts);
    const Transfers& costs = costs_.transfers;
    const u64 bytes = facts.migrated.copied;
    Job job = migrate.to_device ? transfer(Engine::copy_in, costs.prefetch_in, bytes)
                                : transfer(Engine::copy_out, costs.prefetch_out, bytes);
    if (facts.migrated.total() == 0) job = {};
    submit(issue(event, facts, costs_.calls.copy), job, WorkKind::migration, bytes);
}

// The driver fetches ahead, so only a fault away from the last one costs its whole latency.
void Pacing::fault_on_host(const host::Migrate& migrate, const HostEvent& event, const EventFacts& facts) {
    const u64 bytes = facts.migrated.copied;
    if (bytes == 0) return;
    const bool follows = std::exchange(after_host_fault_, migrate.address + migrate.size) == migrate.address;
    const SizedCost& cost = costs_.transfers.fault_out;
    const double seconds = follows ? cost.of_bytes(bytes) : cost.of(bytes);
    Origin origin = issue(event, facts, seconds);
    if (!keeps_work_) return;
    origin.continues = !log_.empty() && log_.back().work.stream == no_stream;
    log(origin, streams_.engines().add({.seconds = seconds}, origin.began, {}), WorkKind::migration, bytes);
    log_.back().work.stream = no_stream;
}

Timeline Pacing::timeline() const {
    Engines engines = streams_.engines();
    Timeline timeline;
    timeline.work.reserve(log_.size());
    for (const auto& [work, first, last] : log_) {
        TimedWork& timed = timeline.work.emplace_back(work);
        timed.end = engines.end_of(last);
        timed.start = engines.start_of(first);
    }
    return timeline;
}

}  // namespace warpchalk::timeline
