// An nvcc command line, sorted by what each part means to us. Options that choose a GPU or a runtime library are
// dropped: programs are compiled for the H100 and linked to our runtime.
#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/sandbox/sandbox.hpp"
#include "sim/model/settings.hpp"

namespace warpchalk::nvcc {

enum class Goal : u8 {
    executable,
    run,
    object,
    device_link,
    partial_link,
    archive,
    translation,  // One file from each source, as nvcc makes it.
    dependencies,
    linker_script,
    information,
};

struct TranslationGoal {
    std::string_view option;     // "-ptx"
    std::string_view ending;     // Of the file. Without one it is printed.
    bool for_users_gpu = false;  // Machine code is of no use to the simulator, so -arch and its like hold.
};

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

struct ByProductOptions {
    bool keep = false;
    std::string keep_folder;
    std::string times_file;
    std::string trace_file;
};

struct Arguments {
    Goal goal = Goal::executable;
    TranslationGoal translation;
    Build build = Build::optimised;
    bool relocatable = false;
    Build own_build = Build::optimised;  // What the options ask for, whichever is simulated.
    bool device_link = true;
    bool hopper_only = false;  // It asks for sm_90a, which has instructions that sm_90 lacks.
    bool device_syntax_only = false;
    bool may_be_launcher = false;  // With no `main`, it gets one that calls its launcher.
    bool list_commands = false;
    bool dry_run = false;
    bool clean = false;
    std::string language;                // After -x.
    std::vector<std::string> questions;  // For Goal::information: "--version".
    std::string output;
    std::string output_folder;
    std::vector<std::string> inputs;
    std::vector<std::string> option_files;
    std::vector<IncludeFolder> include_folders;
    std::vector<std::string> pre_includes;
    std::vector<std::string> macro_flags;  // "-DN=4", "-UDEBUG"
    std::vector<std::string> host_flags;   // For the host compiler, when compiling and when linking.
    std::vector<std::string> nvcc_flags;   // Plain words, which can pass through nvcc's shell.
    std::vector<std::string> ptxas_flags;  // Likewise.
    std::vector<std::string> gpu_flags;    // "-arch=sm_80"
    std::vector<std::string> nvlink_flags;
    std::vector<std::string> library_folders;
    std::vector<std::string> libraries;
    std::vector<std::string> link_flags;
    std::vector<std::string> run_arguments;
    DependencyOptions dependencies;
    ByProductOptions by_products;
    std::map<std::string, std::string> unsaved;  // These two are as in CompileOptions.
    const std::atomic<bool>* interrupt = nullptr;
    std::optional<Sandbox> sandbox;  // As in ProgramSources.

    // Whatever is read for the build outside its tools must pass one of these. The second throws InputError.
    bool may_read(const std::string& path) const { return !sandbox || sandbox->can_read(path); }
    void require_readable(const std::string& path) const;
};

// Throws InputError for an option that lacks its value, and Unsupported for one that cannot be honoured.
Arguments parse_arguments(const std::vector<std::string>& words, const std::optional<Sandbox>& sandbox = {});

}  // namespace warpchalk::nvcc
