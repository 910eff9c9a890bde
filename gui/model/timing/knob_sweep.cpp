#include "gui/model/timing/knob_sweep.hpp"

#include <algorithm>
#include <cmath>

#include "scenarios/scenario/timed_knobs.hpp"
#include "sim/base/text.hpp"
#include "sim/model/estimate_sum.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk::gui {
namespace {

constexpr double most_swept_notches = 8;
constexpr std::size_t most_swept_values = 32;  // The estimator must keep them all.

// Costs on a GPU turn at powers of two, so a long range is taken by those.
std::vector<double> swept_numbers(const Knob& knob) {
    const auto [least, most] = knob.range;
    const double notches = std::floor((most - least) / knob.step + 1e-9);
    std::vector<double> numbers{least};
    if (notches > most_swept_notches && knob.kind() == KnobKind::integer && least >= 0 &&
        most >= 8 * std::max(least, 1.0)) {
        const s64 factor = most > 1024 * std::max(least, 1.0) ? 4 : 2;
        for (s64 power = 1; static_cast<double>(power) <= most && power < s64{1} << 60; power *= factor)
            if (static_cast<double>(power) > least)
                numbers.push_back(least + std::floor((static_cast<double>(power) - least) / knob.step) * knob.step);
        return numbers;
    }
    const double stride = std::max(1.0, std::ceil(notches / most_swept_notches));
    for (int i = 1; i * stride <= notches; ++i) numbers.push_back(least + i * stride * knob.step);
    return numbers;
}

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
        if (const std::size_t values = swept_values(knob, knob.initial).size();
            values > 1 && values <= most_swept_values)
            knobs.push_back(&knob);
    return knobs;
}

std::vector<KnobValue> swept_values(const Knob& knob, const KnobValue& current) {
    if (knob.kind() == KnobKind::toggle) return {false, true};
    if (knob.kind() == KnobKind::choice) return {knob.choices.begin(), knob.choices.end()};
    std::vector<KnobValue> values{current};
    if (knob.kind() == KnobKind::list) return values;
    for (const double number : swept_numbers(knob))
        values.push_back(knob.kind() == KnobKind::integer ? KnobValue(static_cast<s64>(number)) : KnobValue(number));
    const auto amount = [](const KnobValue& value) {
        return std::holds_alternative<s64>(value) ? static_cast<double>(std::get<s64>(value)) : std::get<f64>(value);
    };
    std::ranges::stable_sort(values, {}, amount);
    const auto is_same = [&](const KnobValue& one, const KnobValue& other) {
        return amount(other) - amount(one) < knob.step * 1e-6;
    };
    values.erase(std::unique(values.begin(), values.end(), is_same), values.end());
    return values;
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
