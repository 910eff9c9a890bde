// The compilers' commands of a Makefile. make only lists them, in the sandbox, and our own toolchain carries them out.
#pragma once

#include <string>
#include <vector>

#include "cuda/sandbox/sandbox.hpp"

namespace warpchalk::grading {

struct BuildCommand {
    std::string folder;              // Where it would run.
    std::vector<std::string> words;  // As nvcc takes them, whichever tool was named.
};

// `target` may be empty. Throws InputError if make fails.
std::vector<BuildCommand> commands_of_makefile(const std::string& folder, const std::string& target,
                                               const Sandbox& sandbox);

}  // namespace warpchalk::grading
