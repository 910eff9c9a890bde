// What code that the user did not ask to run may touch, and how much it may use. docs/limits.md describes it.
#pragma once

#include <string>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk {

// Each holds for a job's processes together.
struct SandboxLimits {
    u64 seconds = 0;            // By the clock. 0 is no limit, here and in the next.
    u64 processor_seconds = 0;  // A busy computer does not use these up.
    u64 memory_bytes = u64{4} << 30;
    u64 processes = 64;
    u64 threads = 2048;
    u64 output_bytes = u64{256} << 20;  // Standard output and error.
    u64 file_bytes = u64{2} << 30;
    u64 eager_milliseconds = 0;           // Past this much processor time it gives way to all else. 0 is never.
    u64 milliseconds_between_looks = 20;  // Below a second.
};

enum class LimitPassed : u8 { none, time, processor_time, memory, processes, output, files };

// "after 25 s", "for using more than 4,096 MiB of memory": what follows "was stopped".
std::string limit_phrase(LimitPassed limit, const SandboxLimits& limits);

struct Sandbox {
    std::vector<std::string> readable;  // Files and folders, besides the system's programs and libraries.
    std::vector<std::string> writable;  // Folders.
    SandboxLimits limits;

    // For a file that is read on the job's behalf. Links are followed first.
    bool can_read(const std::string& path) const;
    // `readable`, and what any program needs in order to start.
    std::vector<std::string> all_readable() const;
};

// The sandbox as arguments for its launcher, and back.
std::vector<std::string> encode_sandbox(const Sandbox& sandbox);
Sandbox decode_sandbox(const std::vector<std::string>& words);

}  // namespace warpchalk
