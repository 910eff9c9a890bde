#include "scenarios/grading/exercise/marks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "scenarios/grading/exercise/partial_credit.hpp"

namespace warpchalk::grading {
namespace {

// "With seven numbers (n = 7), under the reversed schedule"
std::string circumstances(const Exercise& exercise, const CriterionMark& mark) {
    const Input& input = exercise.inputs[mark.input];
    std::vector<std::string> knobs;
    for (const auto& [name, value] : input.knobs) knobs.push_back(fmt::format("{} = {}", name, knob_text(value)));
    std::string text = "With " + input.name;
    if (!knobs.empty()) text += fmt::format(" ({})", fmt::join(knobs, ", "));
    const Settings& settings = exercise.schedules[mark.schedule];
    if (mark.schedule != 0) text += fmt::format(", under the {} schedule", name_of(settings.schedule));
    if (settings.schedule == Schedule::shuffled) text += fmt::format(" with seed {}", settings.seed);
    return text;
}

std::string line_clause(const Exercise& exercise, const SourceLine& where) {
    if (!where.known() || where.file == exercise.scenario.file.name) return "";
    return where.file == exercise.scenario.source.name ? fmt::format(", at line {}", where.line)
                                                       : fmt::format(", at line {} of {}", where.line, where.file);
}

}  // namespace

Marks unmarked(const Exercise& exercise, Marks::Status status, std::string obstacle) {
    return {.status = status,
            .obstacle = std::move(obstacle),
            .criteria = std::vector<CriterionMark>(exercise.criteria.size())};
}

f64 score(const Exercise& exercise, const Marks& marks) {
    f64 total = 0;
    bool has_part = false;
    for (std::size_t i = 0; i < marks.criteria.size(); ++i) {
        const f64 points = earned(exercise, marks, i);
        total += points;
        has_part |= points != 0 && marks.criteria[i].result != CriterionMark::Result::passed;
    }
    return has_part ? to_hundredths(total) : total;
}

bool is_serial(const Exercise& exercise, const Marks& marks) {
    for (std::size_t i = 0; i < marks.criteria.size(); ++i)
        if (exercise.criteria[i].kind == Criterion::Kind::parallel &&
            marks.criteria[i].result == CriterionMark::Result::failed)
            return true;
    return false;
}

std::string_view name_of(Marks::Status status) {
    return std::array{"passed", "failed", "refused", "stopped"}.at(static_cast<std::size_t>(status));
}

std::string_view name_of(CriterionMark::Result result) {
    return std::array{"passed", "failed", "waiting", "unseen"}.at(static_cast<std::size_t>(result));
}

f64 to_hundredths(f64 amount) {
    return std::round(amount * 100) / 100;
}

std::string amount_text(f64 amount) {
    return fmt::format("{}", to_hundredths(amount));
}

bool is_withheld(const Exercise& exercise, const CriterionMark& mark, Audience audience) {
    return audience == Audience::student && exercise.inputs[mark.input].is_private;
}

std::string explanation(const Exercise& exercise, const Marks& marks, std::size_t criterion, Audience audience) {
    using Result = CriterionMark::Result;
    const CriterionMark& mark = marks.criteria[criterion];
    if (mark.result == Result::passed || !marks.obstacle.empty()) return "";
    if (mark.result == Result::waiting)
        return fmt::format("{} counts once the output is right{}.",
                           earned(exercise, marks, criterion) != 0 ? "The rest" : "This",
                           is_serial(exercise, marks) ? " and the work is shared" : "");
    if (mark.result == Result::unseen)
        return exercise.criteria[criterion].kind == Criterion::Kind::parallel
                   ? "This is unknown: the handout is too old to tell. Ask for a new one."
                   : "This is marked on private inputs only.";
    const std::string line = line_clause(exercise, mark.fault.where);
    if (is_withheld(exercise, mark, audience)) return fmt::format("With a private input{}: {}.", line, mark.fault.gist);
    return fmt::format("{}{}: {}", circumstances(exercise, mark), line, mark.fault.reason);
}

std::string advice(const Exercise& exercise, const Marks& marks, std::size_t criterion, Audience audience) {
    const CriterionMark& mark = marks.criteria[criterion];
    if (mark.result != CriterionMark::Result::failed) return "";
    const std::string& hint = exercise.criteria[criterion].hint;
    if (is_withheld(exercise, mark, audience) || mark.fault.advice.empty()) return hint;
    return hint.empty() ? mark.fault.advice : mark.fault.advice + " " + hint;
}

}  // namespace warpchalk::grading
