// Marks a learner's prediction against the simulator. Only a choice has its answer in the file.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/scenario/scenario.hpp"
#include "scenarios/scenario/timed_run.hpp"
#include "sim/model/compile_options.hpp"
#include "sim/model/run_control.hpp"
#include "sim/model/step.hpp"

namespace warpchalk {

struct Answer {
    std::vector<f64> values;  // The number, the array, or the index of the right choice.
    std::string text;         // "32", "8 18 4 14 10", or the choice.
    // The step of the run of Prediction::setup that shows it, where one step does.
    std::optional<Position> position;
};

using RecordScenario = std::function<Recording(const Scenario&, const KnobValues&, const Settings&,
                                               const CompileOptions&, const RunControl&)>;

// Runs the scenario with `prediction.setup`. Throws what `record` throws, and SourceError if the run has no such
// quantity. Estimates are of the size that its option `timed` gives.
Answer work_out(const Scenario& scenario, const Prediction& prediction, const RecordScenario& record,
                const RunControl& control = {}, const TimedAhead& ahead = {});

enum class Verdict : u8 { right, wrong, unreadable };

// `guess` is what the learner typed: "32", "12.5%", "8 18 4", "[[0, 1], [1, 2]]"; or the text of a choice.
Verdict mark(const Prediction& prediction, const Answer& answer, std::string_view guess);

// What the lesson says to this particular wrong guess; empty if nothing.
std::string reply_to(const Prediction& prediction, std::string_view guess);

}  // namespace warpchalk
