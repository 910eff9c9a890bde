// What the window shows, and where in it to start.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/scenario/scenario.hpp"
#include "scenarios/scenario/whole_program.hpp"
#include "sim/model/compile_options.hpp"
#include "sim/model/recording.hpp"
#include "sim/model/run_control.hpp"
#include "sim/model/settings_overrides.hpp"

namespace warpchalk::grading {
struct FailurePlace;
}

namespace warpchalk::gui {

// The user has stopped a command. It is no std::runtime_error, so that nothing takes it for a failure.
class Cancelled : public std::exception {};

// A scenario, a recording, or a program. A program gains its recording when it is first run.
struct Target {
    std::shared_ptr<const Scenario> scenario;
    std::shared_ptr<const Recording> recording;
    KnobValues knobs;  // Only those that the user set: the rest come from the page.
    SettingsOverrides settings;
    CompileOptions compile;
    RunControl control;
    std::string gpu_results;                  // A recording's, as compare::encode_results gives them; may be empty.
    std::shared_ptr<const std::string> twin;  // Likewise its optimised run, as a .chalk file; may be null.
    std::optional<WholeProgram> program;
    std::vector<std::string> words;  // How the user named it: a lesson's name, or paths.
    std::function<void(const std::string&)> on_activity;
    std::shared_ptr<const grading::FailurePlace> failure;  // Of a recording that `grade` saved.
    std::optional<double> timeout_seconds;  // The user's own, which holds for whatever is opened next too.

    // A scenario has a short one, since a knob reruns it while the user waits.
    double launch_timeout() const { return timeout_seconds.value_or(scenario ? 10 : default_timeout_seconds); }
    // For one that is opened in place of `earlier`.
    void inherit_limits(const Target& earlier);
    // Tells the user what a long command is doing. Throws Cancelled if they have asked it to stop.
    void announce(const std::string& activity) const;
    void check_cancelled() const;
};

// What is left empty comes from the lesson page, or else from the scenario.
struct Place {
    static constexpr u64 last_step = ~u64{0};

    // From 1. Without one, the first page opens; or, given a view, a step or knobs, the page nearest to them, with
    // the scenario's own defaults for the other knobs.
    std::optional<u32> page;
    std::optional<std::string> view;
    std::optional<u64> step;  // Counted in accesses; 0 is the start.
    std::optional<ThreadId> thread;
    bool counts_through_grid = false;  // `thread` names no block, and may lie past the first.
    std::optional<u32> finding;        // From 1, in the report's order. It decides the step and the thread.
    ViewOptions show;
    KnobValues beside;  // The knobs that differ in a second run, shown side by side.
    bool present = false;
    std::optional<bool> light;  // Without it, a window has the theme that it last had, and a picture the dark one.
};

}  // namespace warpchalk::gui
