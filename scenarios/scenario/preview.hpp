// What a scenario comes to under its knobs, without compiling it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenarios/scenario/scenario.hpp"

namespace warpchalk {

// The kernel's source as these knobs edit it. Every line keeps its number.
std::string edited_source(const Scenario& scenario, const KnobValues& knobs);

// "scale<<<3, 8>>>(x, y, 18);", for each launch that these knobs make, even one that a GPU would refuse.
std::vector<std::string> launch_lines(const Scenario& scenario, const KnobValues& knobs);

// {18}, or {rows, columns} for a matrix. Empty if the scenario has no such buffer.
std::vector<u64> buffer_shape(const Scenario& scenario, const KnobValues& knobs, std::string_view buffer);

// The lines of a source that launch a kernel.
std::vector<std::string> launch_lines_in(const std::string& source);

}  // namespace warpchalk
