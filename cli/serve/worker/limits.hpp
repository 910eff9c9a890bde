// What one order may use. docs/limits.md states these.
#pragma once

#include "cuda/sandbox/sandbox.hpp"

namespace warpchalk::serve {

inline constexpr u64 job_memory_bytes = u64{1} << 30;
inline constexpr u64 most_answer_bytes = u64{32} << 20;
// It is below the run's own limits, since it has the better report.
inline constexpr double launch_seconds = 8;

inline constexpr SandboxLimits kernel_limits{.seconds = 60,
                                             .processor_seconds = 10,
                                             .memory_bytes = job_memory_bytes,
                                             .output_bytes = u64{1} << 20,
                                             .file_bytes = u64{128} << 20,
                                             .eager_milliseconds = 500,
                                             .milliseconds_between_looks = 100};

// Of each of the tools that build a program.
inline constexpr SandboxLimits tool_limits{.processor_seconds = 60,
                                           .memory_bytes = job_memory_bytes,
                                           .output_bytes = u64{1} << 20,
                                           .file_bytes = u64{256} << 20,
                                           .eager_milliseconds = 5'000};

// Few threads, since each has a share of the processor.
inline constexpr SandboxLimits program_limits{.seconds = 30,
                                              .processor_seconds = 15,
                                              .memory_bytes = job_memory_bytes,
                                              .processes = 16,
                                              .threads = 64,
                                              .output_bytes = u64{4} << 20,
                                              .file_bytes = u64{128} << 20,
                                              .eager_milliseconds = 300};

// Of the worker that sees to both, and unpacks the recording.
inline constexpr SandboxLimits program_worker_limits{
    .seconds = 150, .memory_bytes = job_memory_bytes, .file_bytes = u64{1} << 30, .milliseconds_between_looks = 200};

}  // namespace warpchalk::serve
