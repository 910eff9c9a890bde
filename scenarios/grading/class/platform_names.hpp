// The names that course platforms give to what students hand in.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpchalk::grading {

struct PlatformName {
    std::string student;
    std::string file;  // As the student named it; empty for a folder.
};

// Of Canvas, Moodle or Blackboard.
std::optional<PlatformName> read_platform_name(std::string_view name);

// The students of each folder, from Gradescope's submission_metadata.yml.
std::map<std::string, std::string> gradescope_students(std::string_view metadata);

}  // namespace warpchalk::grading
