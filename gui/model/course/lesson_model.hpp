// The knobs, and the lesson's page with its prediction.
#pragma once

#include "gui/model/course/course_model.hpp"
#include "gui/model/course/glossary_model.hpp"
#include "gui/model/course/page_words.hpp"

namespace warpchalk::gui {

struct KnobRow {
    const Knob* knob = nullptr;
    std::string text;  // As SetKnob takes it.
    double share = 0;  // Along its slider; 1 for a switch that is on.
};

// Those that the page offers, and any that are not as the page set them.
std::vector<KnobRow> knob_rows(const Session& session);
// The value at a place along a slider.
std::string slider_text(const Knob& knob, double share);

struct LessonModel {
    const Page* page = nullptr;  // Null if the target has no pages.
    std::string heading;         // "Idea 4 of 5 · More threads than numbers"
    bool has_previous = false;
    bool has_next = false;
    std::optional<Verdict> verdict;    // Once revealed; `unreadable` if there was no guess.
    std::vector<NextLink> next_links;  // Once the page is done with; the last is the main way on.

    PageWords words;             // With their terms marked.
    std::string caveat;          // That the picture is not yet the question's.
    markdown::Document outcome;  // "Right: 6."
    markdown::Document reply;    // A wrong guess, and what there is to say to it.
    std::vector<const Term*> terms;
};

LessonModel lesson_model(const Session& session);

}  // namespace warpchalk::gui
