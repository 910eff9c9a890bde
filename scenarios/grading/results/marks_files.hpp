// Marks for other programs to read. Whatever a student wrote stays text in each.
#pragma once

#include <span>
#include <string>

#include "scenarios/grading/exercise/marks.hpp"

namespace warpchalk::grading {

std::string marks_csv(const Exercise& exercise, std::span<const StudentMarks> results, Audience audience);
// A suite for each student, and a case for each criterion.
std::string marks_junit(const Exercise& exercise, std::span<const StudentMarks> results, Audience audience);
// With all that the exercise pins, for an appeal.
std::string marks_json(const Exercise& exercise, std::span<const StudentMarks> results, Audience audience);
// An autograder's results.json. It is always for the student's eyes.
std::string marks_gradescope(const Exercise& exercise, const StudentMarks& result);

}  // namespace warpchalk::grading
