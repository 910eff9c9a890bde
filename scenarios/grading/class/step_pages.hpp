// Adds pictures of the failing steps to the pages of a feedback folder. It follows the marking, so it can cost nobody a
// mark.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "scenarios/grading/class/class_marks.hpp"

namespace warpchalk::grading {

// The markup that a page opens with, given the number of each recording's failing picture.
using StepsCover = std::function<std::string(const std::vector<std::size_t>& pictures)>;
// A whole page, from recordings that `grade` saved. Only the window's code can draw one.
using StepsPainter =
    std::function<std::string(const std::string& title, const std::vector<std::string>& recordings, const StepsCover&)>;

// Gives the students whose steps could not be drawn: their pages keep the words alone. Throws InputError if a page
// cannot be saved.
std::vector<std::string> add_step_pictures(const Exercise& exercise, std::span<const StudentMarks> results,
                                           const MarkingOptions& options, const StepsPainter& paint);

}  // namespace warpchalk::grading
