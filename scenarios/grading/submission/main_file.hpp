// Which of a student's files is marked.
#pragma once

#include <string>
#include <vector>

#include "scenarios/grading/submission/submission.hpp"

namespace warpchalk::grading {

// Throws InputError, saying why, if there is none or no telling which, and Unsupported past a limit.
const SubmittedFile& main_file(const Exercise& exercise, const Submission& submission);

// In any case, and whatever their folders.
bool have_same_own_name(const std::string& one, const std::string& other);
bool has_starters_name(const Exercise& exercise, const std::string& path);
// Without untouched copies of the starter, unless there is no other.
std::vector<const SubmittedFile*> files_with_kernel(const Exercise& exercise, const Submission& submission);
bool defines_main(std::string_view text);
// Whether the file defines a kernel that the exercise launches, or can be a whole program's first file.
// False if it cannot be read.
bool holds_kernel(const Exercise& exercise, const SubmittedFile& file);

}  // namespace warpchalk::grading
