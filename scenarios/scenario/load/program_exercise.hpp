// An exercise that is a whole program needs no scenario.toml.
#pragma once

#include <optional>
#include <string>

namespace warpchalk {

// The text that stands in for one: its first file, run with its first input's arguments. Empty for any other folder.
// Throws SourceError.
std::optional<std::string> scenario_of_program_exercise(const std::string& folder);

}  // namespace warpchalk
