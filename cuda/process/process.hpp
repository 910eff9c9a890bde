// Child processes, started without a shell.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/sandbox/sandbox.hpp"

namespace warpchalk {

// A file with no name, in memory. It is not inherited unless a Command lists it.
class MemoryFile {
public:
    MemoryFile();
    ~MemoryFile();
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;

    int descriptor() const { return descriptor_; }
    std::string path() const;
    std::string contents() const;

private:
    int descriptor_;
};

struct Command {
    std::vector<std::string> arguments;    // The first is the program's path.
    std::string shown_name;                // Its argv[0], if that differs.
    std::string folder;                    // Where it runs, if not here.
    std::vector<std::string> environment;  // "NAME=value" sets a variable, and "NAME" removes it.
    std::vector<int> inherited;            // Descriptors that it keeps.
    int input = -1;                        // Each of these three is this process's own unless it is set.
    int output = -1;
    int errors = -1;
    // It then has no input, and of this process's variables only a few harmless ones. See `require_sandbox`.
    std::optional<Sandbox> sandbox;
};

class Process {
public:
    // Throws InputError if it cannot be started.
    explicit Process(const Command& asked);
    // Kills it if it is still running.
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    // Its exit code, or 128 plus the signal that ended it.
    int wait();
    std::optional<int> wait_for(int milliseconds);
    void send_signal(int number) const;
    // Once it has ended: "after 25 s", if the sandbox stopped it; else empty.
    std::string stopped_by_sandbox() const;

private:
    std::optional<int> reap(int options);

    pid_t id_ = 0;
    int exit_notice_ = -1;  // Readable once it has ended. Old kernels give none.
    std::optional<int> status_;
    std::optional<MemoryFile> verdict_;  // In the sandbox.
    SandboxLimits limits_;
};

// Whether this Linux lets the sandbox work.
bool sandbox_is_available();
// Throws Unsupported, which says what to do, unless it does. `what` is the code that cannot be run.
void require_sandbox(std::string_view what);

// A compiler or another tool of the toolkit, unaffected by the caller's language and by variables that steer nvcc.
class ToolRun {
public:
    // In a sandbox, the scratch folder is the one that it may write.
    explicit ToolRun(std::vector<std::string> arguments, const std::string& scratch_folder = {},
                     std::optional<Sandbox> sandbox = {});

    // Waits for it to end, and ends it if `interrupt` becomes true. Throws Unsupported if the sandbox stopped it.
    bool succeeded(const std::atomic<bool>* interrupt = nullptr);
    // Standard output and error together, once it has ended.
    std::string log() const { return log_.contents(); }

private:
    MemoryFile log_;
    Process process_;
};

}  // namespace warpchalk
