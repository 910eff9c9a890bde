// Runs an executable's host code natively, in a process of its own, with its kernels on the simulator.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda/sandbox/sandbox.hpp"
#include "sim/model/recording.hpp"
#include "sim/model/report.hpp"
#include "sim/model/run_control.hpp"

namespace warpchalk {

struct ProgramRequest {
    std::string executable;  // From build_program or `warpchalk nvcc`, or built with `--cudart shared`.
    std::vector<std::string> arguments;
    std::string title;  // Of the recording, and the program's argv[0]. The executable's path if empty.
    Settings settings;  // `build` is replaced by that of the executable.
    // `on_progress` is called on this thread about 20 times a second during a launch. `on_output` is not called:
    // kernels print to the program's standard output, which it shares with this process, as it does standard input.
    RunControl control;
    bool record = false;
    bool no_device = false;   // Every runtime call fails as on a computer without a GPU.
    bool real_clock = false;  // Its events and clocks show this computer's time, and not the model's.
    bool quiet = false;       // It is given no input, and its standard output goes only into the recording.
    // What it may read. It then starts in a scratch copy of `folder`, and has limits that follow from `control`.
    std::optional<Sandbox> sandbox;
    std::string folder;
    std::optional<SandboxLimits> limits;  // In place of those.
    // Said if it fails in the sandbox.
    std::string sandbox_remark =
        "The program ran in a sandbox, with limits, no network, and no files but those beside it. If you trust it, "
        "name its .cu files on the command line instead.";
};

struct ProgramRun {
    Report report;  // After a signal, `exit_code` is 128 plus its number, and a remark says where it struck.
    std::optional<Recording> recording;  // If asked for, unless the program was killed outright.
};

// Whether the file is a native executable, whatever it was built with.
bool is_executable(const std::string& path);

// Gives a report however the program ends. The caller should catch SIGINT and set `control.interrupt`.
// Throws InputError if it cannot be started, or is one that our runtime cannot serve; and Unsupported if the
// sandbox stops it.
ProgramRun run_program(const ProgramRequest& request);

}  // namespace warpchalk
