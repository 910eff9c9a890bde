// The right outputs of an exercise: from its reference, or in a handout from a file.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenarios/grading/exercise.hpp"

namespace warpchalk::grading {

// By the names of the buffers.
using Outputs = std::map<std::string, std::vector<f64>>;

// By Exercise::inputs. Throws InputError if the reference does not run, or if there is neither it nor a file.
std::vector<Outputs> right_answers(const Exercise& exercise);

// The file for a handout, which has those of the public inputs only.
std::string public_answers_text(const Exercise& exercise, const std::vector<Outputs>& answers);

}  // namespace warpchalk::grading
