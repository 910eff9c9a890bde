// Runs commands as a user would type them.
#pragma once

#include <string>
#include <string_view>

#include "tests/support/support.hpp"

namespace warpchalk::testing {

struct ShellResult {
    int status = 0;
    std::string out;
    std::string err;
};

std::string shell_quoted(std::string_view word);
// In `folder`, with no standard input.
ShellResult run_shell(const TemporaryFolder& folder, const std::string& command);

}  // namespace warpchalk::testing
