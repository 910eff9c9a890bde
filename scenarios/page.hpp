// One idea of a lesson: a few words, the picture that goes with them, and perhaps a question.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/expression.hpp"
#include "scenarios/knob.hpp"
#include "sim/machine/settings.hpp"
#include "sim/replay/replay.hpp"

namespace warpchalk {

// All that decides a run and how it is first shown. The loader fills in whatever the file leaves to defaults.
struct Setup {
    KnobValues knobs;  // Every knob.
    Settings settings;
    std::string view = "threads";  // "threads", "memory", "divergence", "host" or "gpu".
    Unit unit = Unit::access;
    s64 step = 0;  // In `unit`s. 0 is the start; -1 is the last step, -2 the one before. May lie past either end.
    std::optional<ThreadId> thread;  // To follow.

    // `step` as a number from 0 to `count`, in a run of that many steps.
    u64 step_number(u64 count) const;
};

struct Prediction {
    enum class Kind : u8 { number, array, choice };

    Kind kind = Kind::number;
    std::string question;
    std::string explanation;  // To show with the answer; may be empty.
    Setup setup;              // The run that the question is about, to show once the answer is revealed.

    Expression measure;  // Number and array: see scenarios/marking.hpp.
    f64 tolerance = 0;   // How far off a right guess may be.
    std::vector<std::string> choices;
    std::size_t right_choice = 0;
};

// A few lines of code, in any language, to show on a page.
struct Excerpt {
    std::string label;  // "PyTorch"; may be empty.
    std::string text;
};

struct Page {
    std::string title;
    std::string text;  // One line for each paragraph: the reader wraps them.
    std::vector<Excerpt> excerpts;
    Setup setup;  // Does not depend on which page was open before.
    std::optional<Prediction> prediction;
};

}  // namespace warpchalk
