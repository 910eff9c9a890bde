// From the words after `warpchalk` to a command that runs.
#pragma once

#include <string>
#include <vector>

namespace warpchalk::cli {

// Returns the exit status, or throws InputError or Unsupported.
int run_command_line(std::vector<std::string> arguments);

}  // namespace warpchalk::cli
