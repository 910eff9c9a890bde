// A program with a `main`, which is built and then run in order to record it. Its host code runs natively.
#pragma once

#include <string>
#include <vector>

#include "cuda/compile/options.hpp"
#include "sim/model/recording.hpp"
#include "sim/model/run_control.hpp"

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

    const std::string& title() const { return files.empty() ? executable : files.front(); }
};

// Gives the executable, and runs nothing. This and the next throw Unsupported if they need a sandbox and there is none.
std::string build_whole_program(const WholeProgram& program, Build build, const CompileOptions& options);

// `executable` is what the function above gave.
Recording record_whole_program(const WholeProgram& program, const std::string& executable, const Settings& settings,
                               const CompileOptions& options, const RunControl& control);

}  // namespace warpchalk
