// The work on one order, in a process that has served no other and serves none after it.
#pragma once

#include <functional>
#include <string>

#include "cli/serve/worker/channel.hpp"

namespace warpchalk::serve {

// An order, whose files have been written to `folder`.
struct Job {
    Channel& channel;
    std::string order;
    std::string folder;
};

// The files start with the source. This process must be confined already.
Message compile_ordered_kernel(const Job& job, const std::string& source_name);
// Each tool, and the program, runs in a sandbox of its own.
Message run_ordered_program(const Job& job);

}  // namespace warpchalk::serve
