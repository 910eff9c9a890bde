#include "scenarios/scenario/timed_knobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warpchalk {
namespace {

constexpr double most_swept_notches = 8;
constexpr std::size_t most_swept_values = 32;  // A window must keep the estimates of them all.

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

const Knob* knob_swept_by(const Scenario& scenario, const ShowOptions& options) {
    if (options.sweep.empty() && options.part != SpeedPart::sweep) return nullptr;
    const auto found = std::ranges::find_if(scenario.knobs, [&](const Knob& knob) {
        return can_be_swept(knob) && (options.sweep.empty() || knob.name == options.sweep);
    });
    return found != scenario.knobs.end() ? &*found : nullptr;
}

bool asks_for_estimate(const ExpressionNode& node) {
    return (node.kind == ExpressionNode::Kind::call && node.word == "estimate") ||
           std::ranges::any_of(node.operands, asks_for_estimate);
}

TimedCase timed_case_of(const Scenario& scenario, const Setup& setup) {
    return {completed(scenario.knobs, timed_knobs(scenario, setup.knobs, setup.show)), setup.settings.machine,
            !setup.findings.empty()};
}

void add_new_cases(std::vector<TimedCase>& all, const std::vector<TimedCase>& more) {
    for (const TimedCase& one : more)
        if (std::ranges::count(all, one) == 0) all.push_back(one);
}

}  // namespace

KnobValues timed_knobs(const Scenario& scenario, KnobValues knobs, const ViewOptions& show) {
    const std::vector<std::string> assignments = show_options(show).timed;
    const KnobValues given = knob_values(scenario.knobs, assignments);
    for (const std::string& assignment : assignments) {
        const std::string name = assignment.substr(0, assignment.find('='));
        knobs[name] = given.at(name);
    }
    return knobs;
}

bool can_be_swept(const Knob& knob) {
    const std::size_t values = swept_values(knob, knob.initial).size();
    return values > 1 && values <= most_swept_values;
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

std::string TimedCase::label() const {
    std::string text;
    for (const auto& [name, value] : knobs)
        text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", name, knob_text(value));
    return text;
}

std::vector<TimedCase> timed_cases(const Scenario& scenario, const Setup& setup) {
    const ShowOptions options = show_options(setup.show);
    const bool shows_time = setup.view == "speed" || (setup.view == "host" && options.axis != false);
    if (options.timed.empty() || !shows_time) return {};
    const TimedCase shown = timed_case_of(scenario, setup);
    std::vector<TimedCase> cases{shown};
    if (setup.beside) add_new_cases(cases, {timed_case_of(scenario, *setup.beside)});
    if (const Knob* knob = setup.view == "speed" ? knob_swept_by(scenario, options) : nullptr) {
        for (const KnobValue& value : swept_values(*knob, shown.knobs.at(knob->name))) {
            TimedCase swept = shown;
            swept.knobs[knob->name] = value;
            add_new_cases(cases, {swept});
        }
    }
    return cases;
}

std::vector<TimedCase> timed_cases(const Scenario& scenario) {
    std::vector<TimedCase> cases = timed_cases(scenario, scenario.setup);
    for (const Page& page : scenario.pages) {
        add_new_cases(cases, timed_cases(scenario, page.setup));
        if (!page.prediction) continue;
        const Prediction& question = *page.prediction;
        add_new_cases(cases, timed_cases(scenario, question.setup));
        if (question.measure.given() && asks_for_estimate(*question.measure.root) &&
            !show_options(question.setup.show).timed.empty())
            add_new_cases(cases, {timed_case_of(scenario, question.setup)});
    }
    return cases;
}

}  // namespace warpchalk
