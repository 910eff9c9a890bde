// Running a solution as it is marked, and going to the step at which it fails.
#pragma once

#include "gui/model/session/session.hpp"
#include "scenarios/grading/exercise/marks.hpp"

namespace warpchalk::gui {

// The target's control. For an exercise, or a recording that `grade` saved, it has the limit and the deafness to
// silencing comments that marks are given under, so that a step which marking names is the same step here.
RunControl control_as_marked(const Library& library, const Target& target, const Settings& settings);

// Within the present run.
void go_to_fault(Session& session, const grading::Fault& fault);

// Does nothing unless `grade` saved the recording and the place names no step.
void open_at_failure(Session& session, const Place& place);

}  // namespace warpchalk::gui
