// Exercises on the command line: how one is named, and what `check` does with one.
#pragma once

#include <optional>
#include <string>

#include "cli/request.hpp"

namespace warpchalk::cli {

// Throws InputError, with the nearest match, if it names none.
std::string exercise_named(const std::string& word);

// Whether the target is an exercise, and no option asks for one particular run of it instead.
bool asks_for_marks(const Request& request);
// Marks the user's own solution, or the files that follow the exercise's name.
int check_exercise(const Request& request);

}  // namespace warpchalk::cli
