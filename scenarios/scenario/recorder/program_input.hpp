// What its knobs give to a scenario that is a whole program.
#pragma once

#include <string>
#include <vector>

#include "scenarios/scenario/scenario.hpp"

namespace warpchalk {

// Its command line.
std::vector<std::string> program_arguments(const Scenario& scenario, const KnobValues& knobs);
// Whether it runs as on a computer without a GPU.
bool has_no_device(const Scenario& scenario, const KnobValues& knobs);

}  // namespace warpchalk
