// New folders for people to write in: from a template, as a copy, or as a handout for students.
#pragma once

#include <string>

#include "scenarios/grading/exercise/program_rules.hpp"

namespace warpchalk::grading {

// `kind` is "scenario", "exercise" or "program".
FolderContents template_files(const std::string& kind);
// All but hidden files and a GPU's stored results, which an edit would make stale.
FolderContents copied_files(const std::string& folder);
// Only what a student needs. It runs the reference, and throws InputError unless that passes.
FolderContents handout_files(const Exercise& exercise);
// Of a whole program, all of that but the answers. Nothing is run.
FolderContents public_program_files(const Exercise& exercise);

// Throws InputError if anything has that path already. After a failure nothing is left.
void create_folder(const std::string& path, const FolderContents& contents);

}  // namespace warpchalk::grading
