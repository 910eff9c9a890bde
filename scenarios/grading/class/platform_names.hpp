// The names that course platforms give to what students hand in.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/grading/class/uploads.hpp"

namespace warpchalk::grading {

struct PlatformName {
    enum class Platform : u8 { none, canvas, moodle, blackboard, brightspace };

    Platform platform = Platform::none;
    std::string owner;    // All of the name that tells one student from another.
    std::string student;  // For the results.
    std::string file;     // As the student named it; empty for a folder or a receipt.
    std::string attempt;  // Its time, as the platform wrote it.
    // Grows with time: Canvas's number for the file, or the attempt's time. Empty if that cannot be read.
    std::optional<u64> order = 0;
    std::string question;  // Of a Canvas quiz.
};

// One for each, of Platform::none if it has no such name. A name is read in the light of the others in its folder.
// Throws InputError if there is no telling whether they are one student's or several.
std::vector<PlatformName> read_platform_names(const Exercise& exercise, std::span<const Upload> uploads);

// The students of each folder, from Gradescope's submission_metadata.yml.
std::map<std::string, std::string> gradescope_students(std::string_view metadata);

}  // namespace warpchalk::grading
