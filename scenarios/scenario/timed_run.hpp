// All that is shown of a run that is made for its estimates.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "scenarios/scenario/scenario.hpp"
#include "sim/model/compile_options.hpp"
#include "sim/model/recording.hpp"
#include "sim/model/run_control.hpp"

namespace warpchalk {

// How long one call keeps a program's main thread, on the axis of the report's timeline.
struct TimedCall {
    std::string name;
    u64 number = 0;  // Among the calls of that name.
    double start = 0;
    double end = 0;
    bool operator==(const TimedCall&) const = default;
};

// When a stream comes to a `cudaEventRecord`.
struct TimedMark {
    StreamId stream = no_stream;
    double time = 0;
    bool operator==(const TimedMark&) const = default;
};

struct TimedRun {
    std::string lack;  // Why there is no report.
    Report report;
    std::map<StreamId, std::string> streams;  // Their names.
    std::string output;                       // The start of what it prints.
    std::vector<TimedCall> calls;
    std::vector<TimedMark> marks;
};

// Simulates a recording of the optimised build, with no more checks than an estimate needs.
TimedRun time_recording(const Recording& recording, const std::string& machine, RunControl control);

// Gives a scenario's run at a large size, with no scheduler samples, if it has a quicker way than to make it.
using TimedAhead = std::function<std::optional<TimedRun>(const Scenario&, const KnobValues&, const std::string& machine,
                                                         const CompileOptions&, const RunControl&)>;

}  // namespace warpchalk
