// One idea of a lesson: a few words, the picture that goes with them, and perhaps a question.
#pragma once

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/scenario/knobs/expression.hpp"
#include "scenarios/scenario/knobs/knob.hpp"
#include "scenarios/scenario/show_options.hpp"
#include "sim/model/settings.hpp"
#include "sim/replay/replay.hpp"

namespace warpchalk {

struct Scenario;

// All that decides a run and how it is first shown. The loader fills in whatever the file leaves to defaults.
struct Setup {
    static constexpr s64 measured_step = std::numeric_limits<s64>::min();

    KnobValues knobs;  // Every knob.
    Settings settings;
    std::string view = "threads";  // As after --view.
    Unit unit = Unit::access;
    s64 step = 0;  // In `unit`s. 0 is the start; -1 is the last step, -2 the one before. May lie past either end.
    std::optional<ThreadId> thread;  // To follow.
    Expression step_measure;         // Names the step while `step` is `measured_step`: see `opening_position`.
    ViewOptions show;
    std::shared_ptr<const Setup> beside;  // A second run, to show side by side. It has no `beside` of its own.
    std::vector<FindingKind> findings;    // The kinds of error and warning that the run is meant to have.

    // `step` as a number from 0 to `count`, in a run of that many steps.
    u64 step_number(u64 count) const;
};

// What to say to a learner who gives one particular wrong answer.
struct Misconception {
    std::string guess;
    std::string reply;
};

struct Prediction {
    enum class Kind : u8 { number, array, choice };

    Kind kind = Kind::number;
    std::string question;
    std::string explanation;  // To show with the answer; may be empty.
    Setup setup;              // The run that the question is about, to show once the answer is revealed.

    Expression measure;  // Number and array: see scenarios/course/predictions.hpp.
    f64 tolerance = 0;   // How far off a right guess may be.
    std::vector<std::string> choices;
    std::size_t right_choice = 0;
    bool names_step = false;  // The answer is shown at its setup's step, and not at the step that was measured.
    std::vector<Misconception> misconceptions;
};

// A few lines of code, in any language, to show on a page.
struct Excerpt {
    std::string label;  // "PyTorch"; may be empty.
    std::string text;
};

struct Page {
    std::string title;
    std::string text;  // Markdown.
    std::vector<Excerpt> excerpts;
    Setup setup;  // Does not depend on which page was open before.
    std::optional<Prediction> prediction;
    bool is_check = false;  // A self-check question. These follow the other pages, and may have no text.
    std::optional<std::vector<std::string>> knobs;  // The knobs to offer beside it, if not all.
};

// Where a run of `setup` is first shown. A step that is named by a measure, such as "load(x, block=1)", is the start if
// the run has none such. `scenario` is null for a recording. It may move the replay.
Position opening_position(const Scenario* scenario, const Setup& setup, Replay& replay);

// The scenario's own, with the window's schedule unless it names one.
Setup default_page_setup(const Scenario& scenario);

}  // namespace warpchalk
