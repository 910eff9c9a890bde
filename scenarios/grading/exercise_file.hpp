// The TOML files of an exercise, which share one format version.
#pragma once

#include <optional>
#include <string>

#include "scenarios/load/toml_node.hpp"

namespace warpchalk::grading {

inline constexpr s64 newest_exercise_format = 1;

// Empty if there is no such file. Throws SourceError for a mistake in it, and Unsupported if it is newer.
std::optional<TomlNode> read_exercise_file(const std::string& folder, const char* name);

}  // namespace warpchalk::grading
