#include "tests/support/shell.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>

namespace warpchalk::testing {

std::string shell_quoted(std::string_view word) {
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return quoted + "'";
}

ShellResult run_shell(const TemporaryFolder& folder, const std::string& command) {
    const TemporaryFolder streams;
    const std::string line = fmt::format("cd {0} && (\n{1}\n) </dev/null >{2}/out 2>{2}/err",
                                         shell_quoted(folder.path()), command, shell_quoted(streams.path()));
    // NOLINTNEXTLINE(bugprone-command-processor): these tests type commands as a user does.
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, streams.read("out"), streams.read("err")};
}

}  // namespace warpchalk::testing
