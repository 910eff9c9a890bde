// One student's marks and reasons, for a browser.
#pragma once

#include <map>
#include <string>

#include "scenarios/grading/exercise/marks.hpp"

namespace warpchalk::grading {

std::string feedback_title(const Exercise& exercise, const StudentMarks& result);

// For `html_document`, or as the cover of a page of pictures. `pictures` has, by criterion, the number of the one that
// shows its failing step.
std::string feedback_sheet(const Exercise& exercise, const StudentMarks& result, Audience audience,
                           const std::map<std::size_t, std::size_t>& pictures = {});

}  // namespace warpchalk::grading
