#include "scenarios/grading/exercise/partial_credit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/base/wording.hpp"

namespace warpchalk::grading {
namespace {

f64 share_of_weight(const Exercise& exercise, const Criterion& criterion, const CriterionMark& mark) {
    f64 total = 0;
    f64 least = 1;
    f64 count = 0;
    for (std::size_t input = 0; input < mark.shares.size(); ++input) {
        if (!criterion.covers(exercise.inputs[input])) continue;
        total += mark.shares[input];
        least = std::min(least, mark.shares[input]);
        ++count;
    }
    return count == 0 ? 0 : criterion.per_input ? total / count : least;
}

// "at most 12", for the first bound that is missed; empty if none is.
std::string missed_bound(const Bounds& bounds, f64 measured, NameScope& knobs) {
    for (const Expression* bound : {&bounds.at_most, &bounds.at_least}) {
        if (!bound->given()) continue;
        f64 limit = 0;
        with_value(*bound, knobs, [&](const Value& value) { limit = as_number(value); });
        const bool is_most = bound == &bounds.at_most;
        if (is_most ? measured <= limit : measured >= limit) continue;
        return fmt::format("at {} {:.6g}", is_most ? "most" : "least", limit);
    }
    return "";
}

std::string inputs_passed_text(const Exercise& exercise, const Criterion& criterion, const CriterionMark& mark,
                               Audience audience) {
    std::size_t told = 0;
    std::size_t whole = 0;
    std::size_t partly = 0;
    bool has_untold = false;
    for (std::size_t index = 0; index < mark.shares.size(); ++index) {
        const Input& input = exercise.inputs[index];
        if (!criterion.covers(input)) continue;
        if (input.is_private && audience == Audience::student) {
            has_untold = true;
            continue;
        }
        ++told;
        whole += mark.shares[index] == 1 ? 1 : 0;
        partly += mark.shares[index] > 0 && mark.shares[index] < 1 ? 1 : 0;
    }
    if (told == 0) return "by the private inputs that pass.";
    const bool is_handout = !exercise.reference;
    return fmt::format(
        "for passing {} of {}{}.{}", whole, counted(told, has_untold || is_handout ? "public input" : "input"),
        partly == 0 ? "" : fmt::format(", and {} in part", partly), has_untold ? " Private ones count too." : "");
}

}  // namespace

f64 earned(const Exercise& exercise, const Marks& marks, std::size_t index) {
    const Criterion& criterion = exercise.criteria[index];
    const CriterionMark& mark = marks.criteria[index];
    if (mark.result == CriterionMark::Result::passed) return criterion.weight;
    return std::min(criterion.weight, to_hundredths(criterion.weight * share_of_weight(exercise, criterion, mark)));
}

BudgetVerdict judge_bounds(const Criterion& budget, f64 measured, NameScope& knobs) {
    const std::string needed = missed_bound(budget.bounds, measured, knobs);
    if (needed.empty()) return {};
    BudgetVerdict verdict{0, fmt::format("{} is {:.6g}, and must be {}.", budget.label, measured, needed)};
    std::vector<std::string> within_reach;
    for (const BudgetStep& step : budget.steps) {
        const std::string missed = missed_bound(step.bounds, measured, knobs);
        if (missed.empty()) {
            verdict.share = step.earns / budget.weight;
            break;
        }
        within_reach.push_back(fmt::format("{} for {}", amount_text(step.earns), missed));
    }
    if (!within_reach.empty())
        verdict.problem += fmt::format(" Short of that, it would earn {}.", fmt::join(within_reach, ", or "));
    return verdict;
}

std::string credit_text(const Exercise& exercise, const Marks& marks, std::size_t index, Audience audience) {
    const Criterion& criterion = exercise.criteria[index];
    const CriterionMark& mark = marks.criteria[index];
    const f64 points = earned(exercise, marks, index);
    if (mark.result == CriterionMark::Result::passed || points == 0) return "";
    return fmt::format("It earns {} of {}, {}", amount_text(points), amount_text(criterion.weight),
                       criterion.per_input ? inputs_passed_text(exercise, criterion, mark, audience)
                                           : "for the best step that every input reaches.");
}

std::string explanation_with_credit(const Exercise& exercise, const Marks& marks, std::size_t criterion,
                                    Audience audience) {
    const std::string credit = credit_text(exercise, marks, criterion, audience);
    return explanation(exercise, marks, criterion, audience) + (credit.empty() ? "" : " " + credit);
}

}  // namespace warpchalk::grading
