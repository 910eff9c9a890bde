// Tells students apart in what a teacher downloads. docs/teaching.md lists the layouts.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "scenarios/grading/submission/submission.hpp"

namespace warpchalk::grading {

struct Roster {
    std::vector<Submission> submissions;  // By name. Each name is one line, and no two make the same folder name.
    std::vector<std::string> ignored;     // Files in a class's folder that are nobody's source.
};

// With `each_is_one`, no folder is taken for a class's. Throws InputError for a path that cannot be read.
Roster find_submissions(const Exercise& exercise, std::span<const std::string> paths, bool each_is_one);

// The exercise's kernel as the user has it now, which comes first, and the headers beside it.
Submission own_submission(const Exercise& exercise);

// A student's name, made fit to name a folder.
std::string folder_name_for(const std::string& name);

}  // namespace warpchalk::grading
