#include "scenarios/scenario/timed_run.hpp"

#include <fmt/format.h>

#include "scenarios/scenario/estimate_measures.hpp"
#include "sim/device/simulation.hpp"
#include "sim/timeline/timekeeper.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_timed_output = std::size_t{1} << 20;

std::map<StreamId, std::string> stream_names(const Recording& recording) {
    std::vector<const host::CreateStream*> made;
    std::map<std::string, u32> uses;
    for (const HostEvent& event : recording.events) {
        if (const auto* stream = std::get_if<host::CreateStream>(&event.action)) {
            made.push_back(stream);
            ++uses[stream->name];
        }
    }
    std::map<StreamId, std::string> names;
    std::map<std::string, u32> counts;
    for (const host::CreateStream* stream : made) {
        const std::string noun = stream->kind == StreamKind::graph_branch ? "graph branch"
                                 : stream->kind == StreamKind::per_thread ? "thread's stream"
                                                                          : "stream";
        const u32 number = ++counts[noun];
        const bool is_named = !stream->name.empty() && uses[stream->name] == 1;
        names[stream->stream] = is_named ? stream->name : fmt::format("{} {}", noun, number);
    }
    return names;
}

// `host_times` has the main thread's time before each event that was applied, and after the last.
std::vector<TimedCall> timed_calls(const Recording& recording, const std::vector<double>& host_times) {
    std::vector<TimedCall> calls;
    std::map<std::string, u64> counts;
    for (const HostCall& call : recording.calls) {
        const u64 number = counts[call.name]++;
        if (call.name.empty() || call.end_event >= host_times.size() || call.first_event >= call.end_event) continue;
        const double start = host_times[static_cast<std::size_t>(call.first_event)];
        const double end = host_times[static_cast<std::size_t>(call.end_event)];
        if (end > start) calls.push_back({call.name, number, start, end});
    }
    return calls;
}

}  // namespace

TimedRun time_recording(const Recording& recording, const std::string& machine, RunControl control) {
    TimedRun timed{.streams = stream_names(recording)};
    control.on_output = [&](std::string_view more) {
        timed.output += more.substr(0, most_timed_output - timed.output.size());
    };
    Simulation simulation(for_estimates({.machine = machine}), std::move(control));
    simulation.timekeeper().go_live();
    timeline::StreamTimes& times = *simulation.timekeeper().live();
    std::vector<double> host_times{times.host(0)};
    std::vector<std::pair<StreamId, timeline::Task>> records;
    for (const HostEvent& event : recording.events) {
        if (ends_run(simulation.apply(event))) break;
        host_times.push_back(times.host(0));
        const auto* record = std::get_if<host::RecordEvent>(&event.action);
        if (record != nullptr && event.call.starts_with("cudaEventRecord"))
            records.emplace_back(event.stream, times.awaited_by({host::Awaited::event, record->event}));
    }
    timed.report = simulation.report();
    if (timed.report.unsupported.empty()) timed.report.unsupported = recording.unsupported;
    timed.report.exit_code = recording.exit_code;
    timed.calls = timed_calls(recording, host_times);
    for (const auto& [stream, task] : records) timed.marks.push_back({stream, times.engines().end_of(task)});
    return timed;
}

}  // namespace warpchalk
