// A source that comes with neither a main() nor a scenario. docs/bare-kernels.md says what is guessed, and how.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/scenario/scenario.hpp"
#include "sim/compiled/kernel_request.hpp"

namespace warpchalk {

struct LoneSource {
    std::string path;                      // Its text is the file's, unless `options.unsaved` has another.
    CompileOptions options;                // With one argument in each of its flags.
    std::vector<std::string> assignments;  // "KNOB=VALUE": what the user has told, and need not be guessed.
};

// Empty if it has a main(), or nothing to run. The scenario's `file` is in memory only, and can be saved as it is.
// Throws SourceError if the source does not compile, and InputError, saying what it needs, if nothing can be guessed.
std::optional<Scenario> guessed_scenario(const LoneSource& source, const KernelCompiler& compiler);

}  // namespace warpchalk
