// The command that a user can paste to run the same target under another schedule.
#pragma once

#include <string>

#include "cli/request.hpp"

namespace warpchalk::cli {

// Quoted for a POSIX shell. It watches `element`, unless that is empty.
std::string replay_command(const Request& request, const Settings& settings, const std::string& element);

}  // namespace warpchalk::cli
