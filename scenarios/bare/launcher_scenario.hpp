// A launcher's file as a scenario, so that its assumptions are knobs. The program itself does the guessing.
#pragma once

#include <optional>

#include "scenarios/scenario/scenario.hpp"

namespace warpchalk::guessing {

// Empty if the file has no launcher.
std::optional<Scenario> scenario_of_launcher(const SourceFile& file);

}  // namespace warpchalk::guessing
