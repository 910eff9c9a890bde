// A web page of the steps at which a solution lost marks.
#pragma once

#include "scenarios/grading/class/step_pages.hpp"

namespace warpchalk::gui {

// A grading::StepsPainter. Each failing step follows the few that lead to it.
std::string failures_page(const std::string& title, const std::vector<std::string>& recordings,
                          const grading::StepsCover& cover);

}  // namespace warpchalk::gui
