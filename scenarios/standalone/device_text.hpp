// A scenario's source as a text that needs no other file of the user's, and no -D.
#pragma once

#include <string>
#include <vector>

#include "scenarios/standalone/standalone.hpp"

namespace warpchalk::standalone {

// As the knobs edit it, with the user's headers in place of their #include lines.
std::string source_with_headers(const StandaloneRequest& request);

// "#define TILE 16\n" for each "NAME=VALUE".
std::string macro_definitions(const std::vector<std::string>& defines);

}  // namespace warpchalk::standalone
