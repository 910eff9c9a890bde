// New folders for people to write in: from a template, as a copy, or as a handout for students.
#pragma once

#include <map>
#include <string>

#include "scenarios/grading/exercise/exercise.hpp"

namespace warpchalk::grading {

// The bytes of each file, by its path within the folder.
using FolderContents = std::map<std::string, std::string>;

// `kind` is "scenario" or "exercise".
FolderContents template_files(const std::string& kind);
// All but hidden files and a GPU's stored results, which an edit would make stale.
FolderContents copied_files(const std::string& folder);
// Only what a student needs. It runs the reference, and throws InputError unless that passes.
FolderContents handout_files(const Exercise& exercise);

// Throws InputError if anything has that path already. After a failure nothing is left.
void create_folder(const std::string& path, const FolderContents& contents);

}  // namespace warpchalk::grading
