// An nvcc command line, sorted by what each part means to us. Options that choose a GPU, tune the assembler or pick
// a runtime library are dropped: everything is compiled to PTX for the H100 and linked to our runtime.
#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/sandbox/sandbox.hpp"
#include "sim/machine/settings.hpp"

namespace warpchalk::nvcc {

enum class Goal : u8 { executable, object, device_link, archive, run, ptx, preprocessed, dependencies, information };

struct IncludeFolder {
    std::string path;
    bool system = false;  // Its headers are library code.
};

struct DependencyOptions {
    bool wanted = false;  // Beside the object.
    bool phony_targets = false;
    std::string file;
    std::string target;
};

struct Arguments {
    Goal goal = Goal::executable;
    Build build = Build::optimised;
    bool relocatable = false;
    bool host_debug = false;
    std::string language;  // After -x.
    std::string question;  // For Goal::information: "--version".
    std::string output;
    std::string output_folder;
    std::vector<std::string> inputs;
    std::vector<IncludeFolder> include_folders;
    std::vector<std::string> pre_includes;
    std::vector<std::string> macro_flags;  // "-DN=4", "-UDEBUG"
    std::vector<std::string> host_flags;   // For the host compiler, when compiling and when linking.
    std::vector<std::string> nvcc_flags;   // Plain words, which can pass through nvcc's shell.
    std::vector<std::string> library_folders;
    std::vector<std::string> libraries;
    std::vector<std::string> link_flags;
    std::vector<std::string> run_arguments;
    DependencyOptions dependencies;
    std::map<std::string, std::string> unsaved;  // These two are as in CompileOptions.
    const std::atomic<bool>* interrupt = nullptr;
    std::optional<Sandbox> sandbox;  // As in ProgramSources.

    // Whatever is read for the build outside its tools must pass one of these. The second throws InputError.
    bool may_read(const std::string& path) const { return !sandbox || sandbox->can_read(path); }
    void require_readable(const std::string& path) const;
};

// Throws InputError for an option that lacks its value, and Unsupported for a goal such as machine code.
Arguments parse_arguments(const std::vector<std::string>& words, const std::optional<Sandbox>& sandbox = {});

// Whether a shell would leave the text as it is.
bool is_plain_word(std::string_view text);

enum class FileKind : u8 { cuda, cpp, c, header, other };
// By the name's ending, in either case.
FileKind kind_of_file(std::string_view path);

}  // namespace warpchalk::nvcc
