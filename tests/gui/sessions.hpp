// Sessions on the shipped lessons, and on the kernels beside these tests.
#pragma once

#include <string>
#include <vector>

#include "gui/desktop/platform.hpp"
#include "scenarios/course/catalogue.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"

namespace warpchalk::testing {

// `assignments` are as after --set. A kernel that has a lesson's name is "./name".
inline gui::Target target_named(const std::string& name, const std::vector<std::string>& assignments = {},
                                std::optional<std::string> machine = {}) {
    const std::optional<Lesson> lesson = find_lesson(name);
    const std::string folder = lesson ? lesson->folder : WARPCHALK_SOURCE_DIR "/tests/gui/kernels/" + name;
    gui::Target target{.scenario = std::make_shared<Scenario>(load_scenario(folder)),
                       .settings = {.machine = std::move(machine)}};
    if (!assignments.empty()) target.knobs = knob_values(target.scenario->knobs, assignments);
    return target;
}

inline gui::Session session_at(const std::string& name, u64 access, const std::vector<std::string>& assignments = {},
                               std::optional<std::string> machine = {}) {
    return gui::open_session(target_named(name, assignments, std::move(machine)), {.step = access});
}

}  // namespace warpchalk::testing
