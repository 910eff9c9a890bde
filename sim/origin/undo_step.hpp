// Carries the open questions back across one step: what it wrote is answered, and what it read is asked about.
#pragma once

#include "sim/origin/lane_step.hpp"

namespace warpchalk {

void undo_step(LaunchWalk& walk, const StepLog& log, const LoggedStep& step);
// The part of `undo_step` for an instruction that accessed memory. `asked` are the lanes with open questions.
void undo_access(LaunchWalk& walk, const StepLog& log, const LoggedStep& step, LaneMask asked);

// An exchange has no type of its own, and takes that of the instruction which made its value.
void learn_type(OpenQuestions& open, const ValueUsers& users, const InstructionDesc& desc);
// The values came through an instruction that cannot be followed.
void note_obstacle(OpenQuestions& open, const ValueUsers& users, const InstructionDesc& desc);

}  // namespace warpchalk
