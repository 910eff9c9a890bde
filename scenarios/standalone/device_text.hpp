// A scenario's source as a text that needs no other file of the user's.
#pragma once

#include <string>

#include "scenarios/standalone/standalone.hpp"

namespace warpchalk::standalone {

// As the knobs edit it, with the user's headers in place of their #include lines.
std::string source_with_headers(const StandaloneRequest& request);

}  // namespace warpchalk::standalone
