// Gives the values that a walk found their names, their text and their source lines.
#pragma once

#include "sim/origin/open_questions.hpp"

namespace warpchalk {

// `launch` names the arrays of values that no thread touched; it is null if no kernel ran.
void describe_values(Replay& replay, OpenQuestions& open, const Launch* launch);

}  // namespace warpchalk
