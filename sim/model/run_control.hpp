// How the caller watches and limits a run.
#pragma once

#include <atomic>
#include <functional>
#include <string_view>

#include "sim/base/types.hpp"

namespace warpchalk {

// For one launch, unless the user says otherwise.
inline constexpr double default_timeout_seconds = 120;

struct Progress {
    std::string_view kernel;
    u32 launch = 0;
    u64 blocks_done = 0;
    u64 blocks = 0;
};

// How many blocks took the shortcuts, which never change a result.
struct Shortcuts {
    u64 traced = 0;
    u64 in_parallel = 0;
    u64 parallel_runs_undone = 0;
};

struct RunControl {
    u32 jobs = 1;                // Never changes a result.
    double timeout_seconds = 0;  // For one launch, which then ends the run. 0 is no limit.
    u64 instruction_limit = 0;   // Likewise, in warp instructions.
    u64 print_limit = 0;         // Likewise, in bytes that all kernels together print.
    const std::atomic<bool>* interrupt = nullptr;
    std::function<void(const Progress&)> on_progress;  // Called every few milliseconds.
    std::function<void(std::string_view)> on_output;   // What kernels print.
    bool honour_ignore_comments = true;                // Without it, `// warpchalk: ignore race` silences nothing.
    bool keep_scheduler_samples = false;
    Shortcuts* shortcuts = nullptr;  // Added to, if set.
};

}  // namespace warpchalk
