// Runs jobs in processes of their own, so that one which hangs, crashes or exhausts memory harms no other.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "sim/base/types.hpp"

namespace warpchalk::grading {

struct WorkerLimits {
    u32 jobs = 1;
    u32 processor_seconds = 20;  // Of each job; 0 for no limit. A busy computer does not use them up.
    u64 memory_bytes = u64{2} << 30;
};

struct WorkerEnd {
    enum class Kind : u8 { finished, out_of_time, out_of_memory, crashed };

    Kind kind = Kind::finished;
    std::string output;  // All that it sent, even if it did not finish.
};

using Send = std::function<void(std::string_view)>;

// `work` runs in a fork of this process, which must have no other thread at work. `done` runs in this one.
void run_isolated(std::size_t count, const WorkerLimits& limits,
                  const std::function<void(std::size_t job, const Send&)>& work,
                  const std::function<void(std::size_t job, WorkerEnd)>& done);

// From now on this process can read files only under these folders. False if the kernel has no Landlock.
bool restrict_reading_to(std::span<const std::string> folders);

}  // namespace warpchalk::grading
