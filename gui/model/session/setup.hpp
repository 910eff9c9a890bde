// Commands that change what is run: knobs, settings, pages and lessons.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

// Throws Cancelled, and whatever compiling throws.
std::shared_ptr<Run> run_target(const Platform& platform, Target& target, const KnobValues& knobs, Settings settings);

// From 0. The scenario has pages.
std::size_t page_nearest(const Scenario& scenario, const Setup& wanted);

// Runs the target as a page or a scenario says, under the user's overrides, and goes to the step that it names.
void enter_setup(Session& session, const Setup& setup);

// Runs `session.target` with the session's knobs and settings, and keeps the place. If it throws, the old run stays.
void run_again(Session& session);

// These two run again at once, and keep the place.
struct SetKnob {
    std::string name;
    std::string text;  // As after --set.
    void operator()(Session& session) const;
};

struct ChangeSettings {
    SettingsOverrides change;
    void operator()(Session& session) const;
};

struct TurnPage {
    int by = 1;
    void operator()(Session& session) const;
};

// Marks the guess, which may be empty, and shows the run that the question is about.
struct RevealAnswer {
    std::string guess;
    void operator()(Session& session) const;
};

// In place of what is open. The look stays, and so does `window`.
struct OpenTarget {
    Target target;  // Its `control` is replaced by the session's.
    Place place;
    void operator()(Session& session) const;
};

}  // namespace warpchalk::gui
