// Whether a run left the right outputs, and if not, which step is to blame.
#pragma once

#include "scenarios/grading/exercise/marks.hpp"
#include "scenarios/grading/marker/answers.hpp"
#include "scenarios/grading/marker/trial.hpp"

namespace warpchalk::grading {

bool outputs_are_right(const Exercise& exercise, const Outputs& right, Trial& trial);

// Only where they are not. It goes through the run again.
Fault output_fault(const Exercise& exercise, const Outputs& right, Trial& trial);

// The warning that comes of copying back an output with unwritten elements.
bool is_unwritten_output(const Finding& finding);

Fault finding_fault(Replay& replay, std::size_t finding);

}  // namespace warpchalk::grading
