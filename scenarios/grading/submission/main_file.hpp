// Which of a student's files is marked.
#pragma once

#include <string>
#include <vector>

#include "scenarios/grading/submission/submission.hpp"

namespace warpchalk::grading {

// Throws InputError, saying why, if there is none or no telling which, and Unsupported past a limit.
const SubmittedFile& main_file(const Exercise& exercise, const Submission& submission);

// In any case.
bool has_starters_name(const Exercise& exercise, const std::string& path);
// Without untouched copies of the starter, unless there is no other.
std::vector<const SubmittedFile*> files_with_kernel(const Exercise& exercise, const Submission& submission);
// Whether the file defines a kernel that the exercise launches. False if it cannot be read.
bool holds_kernel(const Exercise& exercise, const SubmittedFile& file);

}  // namespace warpchalk::grading
