// Runs jobs in processes of their own, so that one which hangs, crashes or exhausts memory harms no other.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "cuda/sandbox/sandbox.hpp"

namespace warpchalk::grading {

struct WorkerLimits {
    u32 jobs = 1;
    u32 processor_seconds = 20;  // Of each job; 0 for no limit. A busy computer does not use them up.
    u64 memory_bytes = u64{2} << 30;

    SandboxLimits of_one_job() const { return {.processor_seconds = processor_seconds, .memory_bytes = memory_bytes}; }
};

struct WorkerEnd {
    bool finished = false;
    LimitPassed stopped = LimitPassed::none;  // If neither, it crashed.
    std::string output;                       // All that it sent, even if it did not finish.
};

using Send = std::function<void(std::string_view)>;

// `work` runs under the sandbox's warden, in a fork of this process, which must have no other thread at work. `done`
// runs in this one. Both are given the job's own scratch folder, which is then removed.
void run_isolated(std::size_t count, const WorkerLimits& limits,
                  const std::function<void(std::size_t job, const std::string& scratch, const Send&)>& work,
                  const std::function<void(std::size_t job, const std::string& scratch, WorkerEnd)>& done);

}  // namespace warpchalk::grading
