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
    std::vector<std::string> files;            // .cu, .cpp, .c, objects and archives. A header only lends its folder.
    std::vector<std::string> defines;          // "N=4"
    std::vector<std::string> include_folders;  // -I
    std::vector<std::string> nvcc_flags;       // Each is split into words as a shell would, but none sees a shell.
    Build build = Build::optimised;
    std::map<std::string, std::string> unsaved;  // These two are as in CompileOptions.
    const std::atomic<bool>* interrupt = nullptr;
    // For a stranger's files. Every tool runs in it, and nothing that it cannot read is read for the build.
    std::optional<Sandbox> sandbox;
};

ProgramSources program_sources(std::vector<std::string> files, const CompileOptions& options, Build build);

struct BuiltProgram {
    std::string executable;            // In the cache.
    std::string warnings;              // The compilers' own words, also when the cache had the program.
    std::vector<std::string> headers;  // The user's own.
};

// Whether the name ends as a source file or header does, in either case.
bool is_program_source(const std::string& path);

// Throws InputError for a compile error, in nvcc's words, or for kernels without a `main`; and Unsupported for a
// library such as cuBLAS.
BuiltProgram build_program(const ProgramSources& sources);

}  // namespace warpchalk
