// From the files of a scenario to its value.
#pragma once

#include <string>

#include "scenarios/scenario/scenario.hpp"

namespace warpchalk {

// `path` is a folder with a scenario.toml, or a .toml file. Nothing is compiled yet.
// Throws SourceError, with file and line, for a mistake in it, and InputError if it cannot be read.
Scenario load_scenario(const std::string& path);

// `scenario` as another text of its file describes it. It keeps its name and, unless the file names another, its
// source's text.
Scenario revised_scenario(const Scenario& scenario, std::string toml);

// From the text of the two files. Headers are looked for in `folder`, which may be empty.
Scenario parse_scenario(std::string toml, std::string kernel, const std::string& folder = {});

}  // namespace warpchalk
