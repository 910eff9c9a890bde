#include "gui/model/course/exercise_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/editing/edits.hpp"
#include "gui/model/editing/source_model.hpp"
#include "gui/model/session/marked_run.hpp"
#include "gui/model/session/setup.hpp"
#include "scenarios/course/progress.hpp"
#include "scenarios/grading/exercise/partial_credit.hpp"
#include "scenarios/grading/exercise/program_rules.hpp"

namespace warpchalk::gui {
namespace {

using grading::CriterionMark;

struct MarkedSource {
    std::string folder;
    std::string rules;  // The scenario's text, which a teacher may be editing.
    std::string source;
    std::optional<grading::Exercise> exercise;
    grading::Marks marks;
    std::string trouble;
    std::optional<Lesson> next;
    bool lacks_compiler = false;
};

struct MarksOfRun {
    std::shared_ptr<const MarkedSource> marked;
};

std::optional<Lesson> exercise_after(const Library& library, const std::string& folder) {
    const std::vector<Lesson> all = library.exercises();
    const auto found = std::ranges::find(all, folder, &Lesson::folder);
    return found == all.end() || found + 1 == all.end() ? std::nullopt : std::optional(*(found + 1));
}

MarkedSource mark_target(const Session& session) {
    const Scenario& scenario = *session.target.scenario;
    MarkedSource marked{scenario.folder, scenario.file.text, scenario.source.text};
    try {
        const grading::Exercise& exercise = marked.exercise.emplace(session.library().exercise(scenario.folder));
        if (exercise.program) throw NoCompiler(grading::where_programs_are_marked(exercise));
        marked.marks = session.platform->toolchain.mark(exercise, scenario.source.text);
        marked.trouble = marked.marks.obstacle;
        if (marked.marks.status != grading::Marks::Status::passed) return marked;
        marked.next = exercise_after(session.library(), scenario.folder);
        session.library().update_progress(
            [&](CourseProgress& progress) { progress.passed_exercises.insert(scenario.name); });
    } catch (const NoCompiler& absence) {
        marked.trouble = absence.what();
        marked.marks = grading::unmarked(*marked.exercise, grading::Marks::Status::stopped, marked.trouble);
        marked.lacks_compiler = true;
    } catch (const std::runtime_error& error) {
        marked.trouble = error.what();
    }
    return marked;
}

// A knob or a click makes a new run of the same text, which need not be marked again.
const MarkedSource& marked_source(const Session& session) {
    thread_local std::weak_ptr<const MarkedSource> latest;
    std::shared_ptr<const MarkedSource>& marked = session.run->cache<MarksOfRun>().marked;
    const Scenario& scenario = *session.target.scenario;
    if (!marked) marked = latest.lock();
    if (!marked || marked->folder != scenario.folder || marked->rules != scenario.file.text ||
        marked->source != scenario.source.text)
        marked = std::make_shared<const MarkedSource>(mark_target(session));
    if (!marked->lacks_compiler) latest = marked;
    return *marked;
}

bool has_failed(const grading::Marks& marks, std::size_t criterion) {
    return criterion < marks.criteria.size() && marks.criteria[criterion].result == CriterionMark::Result::failed;
}

// The first that has failed, from `first` on and then from the top.
std::optional<std::size_t> failure_from(const grading::Marks& marks, std::size_t first) {
    for (std::size_t i = 0; i < marks.criteria.size(); ++i)
        if (const std::size_t index = (first + i) % marks.criteria.size(); has_failed(marks, index)) return index;
    return std::nullopt;
}

std::vector<CriterionRow> criterion_rows(const MarkedSource& marked, const ExerciseChoices& choices, bool is_stale) {
    const grading::Exercise& exercise = *marked.exercise;
    const std::optional<std::size_t> explained = failure_from(marked.marks, choices.criterion.value_or(0));
    std::vector<CriterionRow> rows;
    for (std::size_t i = 0; i < marked.marks.criteria.size(); ++i) {
        const grading::Criterion& criterion = exercise.criteria[i];
        CriterionRow& row = rows.emplace_back(CriterionRow{.name = criterion.name});
        if (!is_stale) row.result = marked.marks.criteria[i].result;
        const f64 earned = is_stale ? 0 : grading::earned(exercise, marked.marks, i);
        row.earns_part = earned != 0 && row.result != CriterionMark::Result::passed;
        const std::string why = grading::explanation_with_credit(exercise, marked.marks, i, grading::Audience::teacher);
        if (!is_stale && !has_failed(marked.marks, i)) row.why_pending = why;
        if (criterion.is_listed)
            row.points = fmt::format("{} / {}", is_stale ? "–" : grading::amount_text(earned),
                                     grading::amount_text(criterion.weight));
        if (is_stale || i != explained) continue;
        row.why = why;
        row.hint = criterion.hint;
    }
    return rows;
}

void run_input(Session& session, const grading::Exercise& exercise, std::size_t index) {
    const grading::Input& input = exercise.inputs.at(index);
    session.target.scenario =
        std::make_shared<const Scenario>(grading::scenario_with(exercise, session.target.scenario->source, input));
    session.target.knobs.clear();
    session.knobs = completed(exercise.scenario.knobs, input.knobs);
    session.exercise.input = index;
    run_again(session);
}

}  // namespace

std::optional<ExerciseModel> exercise_model(const Session& session) {
    if (!session.target.scenario || !session.library().is_exercise(session.target.scenario->folder))
        return std::nullopt;
    const MarkedSource& marked = marked_source(session);
    if (!marked.exercise) return ExerciseModel{.verdict = "Cannot be marked", .trouble = marked.trouble};

    const grading::Exercise& exercise = *marked.exercise;
    const auto& choices = session.exercise;
    const bool is_unmarked = marked.lacks_compiler || !session.edits.unanswered.empty();
    const bool is_stale = edit_failed(session) || is_unmarked;
    const std::size_t hints = std::min(choices.hints, exercise.hints.size());
    ExerciseModel model{.task = exercise.task,
                        .passed = !is_stale && marked.marks.status == grading::Marks::Status::passed,
                        .trouble = marked.trouble,
                        .rows = criterion_rows(marked, choices, is_stale),
                        .hints = {exercise.hints.begin(), exercise.hints.begin() + static_cast<std::ptrdiff_t>(hints)},
                        .has_more_hints = hints < exercise.hints.size(),
                        .input = std::min(choices.input, exercise.inputs.size() - 1)};
    model.verdict = edit_failed(session) ? "Does not compile"
                    : is_unmarked        ? "Not marked"
                                         : fmt::format("{}{} of {}", model.passed ? "Passed: " : "",
                                                       grading::amount_text(grading::score(exercise, marked.marks)),
                                                       grading::amount_text(exercise.total_weight()));
    for (const grading::Input& input : exercise.inputs) model.inputs.push_back(input.name);
    if (exercise.program) model.inputs.resize(1);
    const std::optional<Lesson>& lesson = session.lesson_after_exercise;
    if (model.passed) model.next = lesson ? lesson : marked.next;
    model.next_is_lesson = lesson.has_value();
    if (!model.passed && !is_unmarked && !session.source.editing && session.edits.texts.empty())
        model.advice = "Click the code to edit it. It is marked as you type.";
    return model;
}

void ShowInput::operator()(Session& session) const {
    const std::optional<grading::Exercise> exercise = marked_source(session).exercise;
    if (exercise && !exercise->program && index < exercise->inputs.size()) run_input(session, *exercise, index);
}

void GoToFailure::operator()(Session& session) const {
    // A copy, since the run that keeps it is about to go.
    const MarkedSource marked = marked_source(session);
    if (!has_failed(marked.marks, criterion)) return;
    const CriterionMark& mark = marked.marks.criteria[criterion];
    session.settings = marked.exercise->schedules[mark.schedule];
    run_input(session, *marked.exercise, mark.input);
    session.exercise.criterion = criterion;
    go_to_fault(session, mark.fault);
}

void go_to_next_failure(Session& session) {
    const std::optional<std::size_t> last = session.exercise.criterion;
    const std::optional<std::size_t> next = failure_from(marked_source(session).marks, last ? *last + 1 : 0);
    if (next) return GoToFailure{*next}(session);
    const std::string& trouble = marked_source(session).trouble;
    session.notice = marked_source(session).lacks_compiler ? trouble : "No criterion fails.";
}

void show_next_hint(Session& session) {
    ++session.exercise.hints;
}

}  // namespace warpchalk::gui
