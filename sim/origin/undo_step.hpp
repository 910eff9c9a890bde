// Carries the open questions back across one step: what it wrote is answered, and what it read is asked about.
#pragma once

#include "sim/isa/matrix.hpp"
#include "sim/origin/lane_step.hpp"

namespace warpchalk {

void undo_step(LaunchWalk& walk, const StepLog& log, const LoggedStep& step);
// The part of `undo_step` for an instruction that accessed memory. `asked` are the lanes with open questions.
void undo_access(LaunchWalk& walk, const StepLog& log, const LoggedStep& step, LaneMask asked);
// Likewise for a tensor core's product. Each element that is asked about becomes a value: a `variable` whose `address`
// says which of its lane's elements it is.
void undo_product(LaunchWalk& walk, const LoggedStep& step, LaneMask asked);
// Asks what went into such a value.
void ask_about_factors(LaunchWalk& walk, const LoggedStep& step, u32 lane, u32 sum);
Slot register_of(const MatrixFragment& fragment, u32 element);

// An exchange has no type of its own, and takes that of the instruction which made its value.
void learn_type(OpenQuestions& open, const ValueUsers& users, const InstructionDesc& desc);
// The values came through an instruction that cannot be followed.
void note_obstacle(OpenQuestions& open, const ValueUsers& users, const InstructionDesc& desc);

}  // namespace warpchalk
