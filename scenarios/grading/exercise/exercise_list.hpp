// The exercises that ship with warpchalk, and those in a teacher's own folders.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/course/catalogue.hpp"

namespace warpchalk::grading {

// Beside `lessons_folder`.
std::string exercises_folder();

// The shipped ones in order, and then the others.
std::vector<Lesson> exercises();
std::vector<std::string> exercise_names();

// The folder of the exercise that has this name.
std::optional<std::string> find_exercise(std::string_view name);

}  // namespace warpchalk::grading
