#include "gui/model/timing/knob_sweep.hpp"

#include <algorithm>

#include "scenarios/scenario/timed_knobs.hpp"
#include "sim/base/text.hpp"
#include "sim/model/estimate_sum.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk::gui {
namespace {

SweptValue swept_value(std::string text, std::shared_ptr<const TimedRun> timed) {
    SweptValue value{.text = std::move(text), .run = std::move(timed)};
    if (!value.run) return value;
    const Report& report = value.run->report;
    const auto error = std::ranges::find(report.findings, Severity::error, &Finding::severity);
    // A kernel that goes wrong may seem quick.
    if (error != report.findings.end()) {
        value.trouble = error->message;
        return value;
    }
    if (const EstimateSum sum = sum_of_launches(report); sum.is_whole()) value.seconds = sum.seconds();
    if (!value.seconds) {
        value.trouble = value.run->lack.empty() ? "No kernel ran to its end." : value.run->lack;
        return value;
    }
    value.longest = estimate_of(*std::ranges::max_element(
        report.launches, {}, [](const LaunchReport& launch) { return launch.estimate->seconds; }));
    return value;
}

}  // namespace

std::vector<const Knob*> sweepable_knobs(const Session& session) {
    std::vector<const Knob*> knobs;
    if (!session.target.scenario) return knobs;
    for (const Knob& knob : session.target.scenario->knobs)
        if (can_be_swept(knob)) knobs.push_back(&knob);
    return knobs;
}

KnobSweep sweep_of(const Session& session, const Knob& knob) {
    const Scenario& scenario = *session.target.scenario;
    const KnobValue current =
        completed(scenario.knobs, timed_knobs(scenario, session.knobs, session.show)).at(knob.name);
    KnobSweep sweep{knob.name, knob.label, true};
    for (const KnobValue& value : swept_values(knob, current)) {
        sweep.values.push_back(swept_value(knob_text(value), timed_with_knob(session, knob.name, value)));
        sweep.values.back().current = value == current;
        sweep.is_ordered = sweep.is_ordered && number_in<double>(sweep.values.back().text);
    }
    return sweep;
}

}  // namespace warpchalk::gui
