// Builds a whole program with nvcc, linked to our CUDA runtime.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda/sandbox/sandbox.hpp"
#include "sim/model/compile_options.hpp"
#include "sim/model/settings.hpp"

namespace warpchalk {

struct ProgramSources {
    std::vector<std::string> files;  // .cu, .cpp, .c, objects and archives. A header only lends its folder.
    CompileOptions options;          // Each flag is split into words as a shell would, but none sees a shell.
    Build build = Build::optimised;
    // For a stranger's files. Every tool runs in it, and nothing that it cannot read is read for the build.
    std::optional<Sandbox> sandbox;
};

struct BuiltProgram {
    std::string executable;            // In the cache.
    std::string warnings;              // The compilers' own words, also when the cache had the program.
    std::vector<std::string> headers;  // The user's own.
};

// Whether the name ends as a source file or header does, in either case.
bool is_program_source(const std::string& path);

// Throws InputError for a compile error, in nvcc's words, or for sources with neither a `main` nor a launcher; and
// Unsupported for a library such as cuFFT.
BuiltProgram build_program(const ProgramSources& sources);

}  // namespace warpchalk
