// A program with a `main`, which is built and then run in order to record it. Its host code runs natively.
#pragma once

#include <string>
#include <vector>
#include "sim/base/types.hpp"

namespace warpchalk {

// Whose word there is for its host code.
enum class Trust : u8 {
    none,     // It is built and run in the sandbox, or not at all.
    shipped,  // In the sandbox where there is one.
    typed,    // The user named it on the command line, so it runs as they would run it.
};

struct WholeProgram {
    std::vector<std::string> files;
    std::string executable;  // In place of files.
    std::vector<std::string> arguments;
    bool no_device = false;
    Trust trust = Trust::none;
    std::string folder;  // Of the scenario or lecture that names it; else its first file's is meant.
    bool quiet = false;  // What it prints goes only into the recording.
    bool real_clock = false;

    const std::string& title() const { return files.empty() ? executable : files.front(); }
};

}  // namespace warpchalk
