// A run of one's own solution, in the window or under `check`, outside marking.
#pragma once

#include "scenarios/scenario/scenario.hpp"

namespace warpchalk::grading {

// `scenario`, but if it is an exercise's, its source is compiled as it is for marking. What marking would refuse, such
// as `asm`, is compiled as any scenario's source is.
Scenario compiled_as_solution(Scenario scenario);

}  // namespace warpchalk::grading
