// An exercise in the window: its task, and how the text in the editor does against each criterion.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gui/model/session/session.hpp"
#include "scenarios/course/catalogue.hpp"
#include "scenarios/grading/exercise/marks.hpp"

namespace warpchalk::gui {

struct CriterionRow {
    grading::CriterionMark::Result result = grading::CriterionMark::Result::waiting;
    bool earns_part = false;
    std::string name;
    std::string points;  // "0 / 3"
    std::string why;     // Only one row at a time explains itself.
    std::string hint;
    std::string why_pending;  // Of one that is waiting or unseen.
};

struct ExerciseModel {
    std::string task;
    std::string verdict;  // "3 of 10", "Passed", "Does not compile"
    bool passed = false;
    std::string trouble;  // Why there are no marks.
    std::vector<CriterionRow> rows;
    std::vector<std::string> hints;  // Those that were asked for.
    bool has_more_hints = false;
    std::vector<std::string> inputs;
    std::size_t input = 0;       // The one on the stage.
    std::optional<Lesson> next;  // Once it is passed.
    bool next_is_lesson =
        false;           // The user came from the course, and the next exercise may need what is still to come.
    std::string advice;  // How to begin; empty once the user has.
};

// Empty unless the target is an exercise. It marks the source if that has changed, and notes a pass in the user's
// progress.
std::optional<ExerciseModel> exercise_model(const Session& session);

struct ShowInput {
    std::size_t index = 0;
    void operator()(Session& session) const;
};

// Runs the input and the schedule that fail it, and goes to the step.
struct GoToFailure {
    std::size_t criterion = 0;
    void operator()(Session& session) const;
};

void go_to_next_failure(Session& session);
void show_next_hint(Session& session);

}  // namespace warpchalk::gui
