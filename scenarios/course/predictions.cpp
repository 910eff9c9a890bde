#include "scenarios/course/predictions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scenarios/scenario/estimate_measures.hpp"
#include "scenarios/scenario/knobs/typed_numbers.hpp"
#include "scenarios/scenario/run_scope.hpp"
#include "scenarios/scenario/timed_knobs.hpp"

namespace warpchalk {
namespace {

constexpr std::string_view estimated_mark = " (estimated)";

// An answer is shown to six digits, which hides a float's rounding; what is shown must be marked right.
std::string answer_number_text(f64 number) {
    const Value simplest = simplest_value(number);
    return std::holds_alternative<s64>(simplest) ? expression_value_text(simplest) : fmt::format("{:.6g}", number);
}

bool is_near_enough(f64 guess, f64 answer, f64 tolerance) {
    if (guess == answer || (std::isnan(guess) && std::isnan(answer))) return true;
    const f64 rounding = std::trunc(answer) == answer ? 0 : 1e-5 * std::abs(answer);
    return std::abs(guess - answer) <= tolerance + rounding;
}

// A single number may have a per cent sign, or the commas of "1,024" that the window itself writes.
std::optional<std::vector<f64>> guessed_numbers(const Prediction& prediction, std::string_view typed) {
    if (typed.ends_with(estimated_mark)) typed.remove_suffix(estimated_mark.size());
    if (prediction.kind != Prediction::Kind::number) return read_numbers(typed);
    std::string bare;
    for (std::size_t at = 0; at < typed.size(); ++at) {
        const std::size_t digits_end = std::min(typed.find_first_not_of("0123456789", at + 1), typed.size());
        if (typed[at] != '%' && (typed[at] != ',' || digits_end != at + 4)) bare += typed[at];
    }
    return read_numbers(bare);
}

Verdict mark_choice(const Prediction& prediction, std::string_view guess) {
    if (std::ranges::find(prediction.choices, guess) == prediction.choices.end()) return Verdict::unreadable;
    return guess == prediction.choices[prediction.right_choice] ? Verdict::right : Verdict::wrong;
}

TimedRun timed_run_of(const Scenario& scenario, const Setup& setup, const RecordScenario& record, RunControl control,
                      const TimedAhead& ahead) {
    const KnobValues knobs = timed_knobs(scenario, setup.knobs, setup.show);
    const std::string& machine = setup.settings.machine;
    if (!show_options(setup.show).timed.empty()) {
        // A window's limit is meant for the small case.
        if (control.timeout_seconds > 0)
            control.timeout_seconds = std::max(control.timeout_seconds, default_timeout_seconds);
        if (auto known = ahead ? ahead(scenario, knobs, machine, {}, control) : std::nullopt) return std::move(*known);
    }
    return time_recording(record(scenario, knobs, for_estimates(setup.settings), {}, control), machine, control);
}

}  // namespace

Answer work_out(const Scenario& scenario, const Prediction& prediction, const RecordScenario& record,
                const RunControl& control, const TimedAhead& ahead) {
    if (prediction.kind == Prediction::Kind::choice)
        return {{static_cast<f64>(prediction.right_choice)}, prediction.choices[prediction.right_choice]};
    const Setup& setup = prediction.setup;
    Replay replay(std::make_shared<const Recording>(record(scenario, setup.knobs, setup.settings, {}, control)),
                  control);
    if (!replay.report().unsupported.empty()) throw Unsupported(replay.report().unsupported);
    if (!std::ranges::all_of(replay.report().launches, &LaunchReport::finished))
        prediction.measure.fail("the run did not finish, so there is no answer");

    HostScope host(scenario, setup.knobs);
    RunScope scope(host, replay);
    std::optional<TimedRun> optimised;
    const auto timed = [&]() -> const TimedRun& {
        if (!optimised) optimised = timed_run_of(scenario, setup, record, control, ahead);
        return *optimised;
    };
    scope.estimate_with([&]() -> const Report& { return timed().report; }, [&] { return timed().output; });
    Answer answer;
    with_value(prediction.measure, scope, [&](const Value& value) {
        answer.values = prediction.kind == Prediction::Kind::array ? as_list(value) : std::vector{as_number(value)};
    });
    for (const f64 value : answer.values) answer.text += (answer.text.empty() ? "" : " ") + answer_number_text(value);
    if (optimised) answer.text += estimated_mark;
    if (!prediction.names_step) answer.position = scope.shown_at();
    return answer;
}

Verdict mark(const Prediction& prediction, const Answer& answer, std::string_view guess) {
    if (prediction.kind == Prediction::Kind::choice) return mark_choice(prediction, guess);
    const auto numbers = guessed_numbers(prediction, guess);
    if (!numbers || numbers->empty() || (prediction.kind == Prediction::Kind::number && numbers->size() != 1))
        return Verdict::unreadable;
    const auto agree = [&](f64 given, f64 wanted) { return is_near_enough(given, wanted, prediction.tolerance); };
    return std::ranges::equal(*numbers, answer.values, agree) ? Verdict::right : Verdict::wrong;
}

std::string reply_to(const Prediction& prediction, std::string_view guess) {
    const auto numbers = guessed_numbers(prediction, guess);
    for (const Misconception& known : prediction.misconceptions) {
        if (prediction.kind == Prediction::Kind::choice ? known.guess == guess
                                                        : numbers && numbers == read_numbers(known.guess))
            return known.reply;
    }
    return {};
}

}  // namespace warpchalk
