// What the window shows, and where in it to start.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cuda/compile/options.hpp"
#include "scenarios/scenario.hpp"
#include "sim/machine/settings_overrides.hpp"
#include "sim/replay/recording.hpp"
#include "sim/replay/run_control.hpp"

namespace warpchalk::gui {

// Exactly one of `scenario` and `recording` is set.
struct Target {
    std::shared_ptr<const Scenario> scenario;
    std::shared_ptr<const Recording> recording;
    KnobValues knobs;  // Only those that the user set: the rest come from the page.
    SettingsOverrides settings;
    CompileOptions compile;
    RunControl control;       // Give it a timeout, or a kernel that never ends holds the window.
    std::string gpu_results;  // A recording's, as compare::encode_results gives them; may be empty.
};

// What is left empty comes from the lesson page, or else from the scenario.
struct Place {
    // From 1. Without one, the first page opens; or, given a view, a step or knobs, the page nearest to them, with
    // the scenario's own defaults for the other knobs.
    std::optional<u32> page;
    std::optional<std::string> view;
    std::optional<u64> step;         // Counted in accesses; 0 is the start.
    std::optional<ThreadId> thread;  // In block 0, a thread past the block's end is counted on through the grid.
    std::optional<u32> finding;      // From 1, in the report's order. It decides the step and the thread.
};

}  // namespace warpchalk::gui
