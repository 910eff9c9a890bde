// What a solution is measured against: from the exercise's reference, or in a handout from a file.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "scenarios/grading/exercise/exercise.hpp"
#include "scenarios/grading/marker/output_numbers.hpp"
#include "scenarios/grading/marker/workload.hpp"

namespace warpchalk::grading {

// What the reference makes of one input.
struct Outputs {
    std::map<std::string, RightOutput> buffers;
    // Only of an input that is larger than all before it, and never in a handout of version 1.
    std::optional<Workload> work;
    std::set<std::string> atomic_targets;  // With any input; see side_traffic.hpp.
};

// By Exercise::inputs. Throws InputError if the reference does not run, or if there is neither it nor a file.
std::vector<Outputs> right_answers(const Exercise& exercise, const KernelCompiler& compiler);

// The file for a handout, which has those of the public inputs only.
std::string public_answers_text(const Exercise& exercise, const std::vector<Outputs>& answers);

}  // namespace warpchalk::grading
