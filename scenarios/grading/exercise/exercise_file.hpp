// The TOML files of an exercise, which share one format version.
#pragma once

#include <optional>
#include <string>

#include "scenarios/scenario/load/toml_node.hpp"

namespace warpchalk::grading {

inline constexpr s64 newest_exercise_format = 2;

// Empty if there is no such file. Throws SourceError for a mistake in it, and Unsupported if it is newer.
std::optional<TomlNode> read_exercise_file(const std::string& folder, const char* name);

// Throws InputError if a file seems meant as the private inputs, but has a name by which it would be passed over.
void refuse_misnamed_private_file(const std::string& folder);

}  // namespace warpchalk::grading
