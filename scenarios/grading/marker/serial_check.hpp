// Whether a solution leaves to a few threads what the reference shares among many. docs/teaching.md has the rules.
#pragma once

#include <optional>

#include "scenarios/grading/exercise/marks.hpp"
#include "scenarios/grading/marker/trial.hpp"
#include "scenarios/grading/marker/workload.hpp"

namespace warpchalk::grading {

// Empty if the work is shared well enough. `reference` is of the same input.
std::optional<Fault> serial_fault(const Workload& reference, Trial& trial);

}  // namespace warpchalk::grading
