// Tells students apart in what a teacher downloads. docs/teaching.md lists the layouts.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cuda/process/scratch_folder.hpp"
#include "scenarios/grading/submission/submission.hpp"

namespace warpchalk::grading {

struct Roster {
    std::vector<Submission> submissions;  // By name. Each name is one line, and no two make the same folder name.
    std::vector<std::string> ignored;     // Files in a class's folder that are nobody's source.
    std::vector<std::string> handed_in;   // The downloads and the students' sources, where they are on disk.
    std::shared_ptr<const ScratchFolder> copies;  // Files from archives last as long as this does.
};

struct RosterOptions {
    bool each_is_one = false;     // No folder is taken for a class's.
    std::string feedback_folder;  // An earlier marking may have left it among the students'.
};

// Throws InputError for a path that cannot be read, and where there is no telling whose work is whose.
Roster find_submissions(const Exercise& exercise, std::span<const std::string> paths, const RosterOptions& options);

// The exercise's kernel as the user has it now, which comes first, and the headers beside it.
Submission own_submission(const Exercise& exercise);

// A student's name, made fit to name a folder.
std::string folder_name_for(const std::string& name);

}  // namespace warpchalk::grading
