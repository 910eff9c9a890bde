// A process that takes one order from its channel, under the sandbox's warden, and answers it.
#pragma once

#include <string>

#include "cli/serve/worker/channel.hpp"

namespace warpchalk::serve {

enum class JobKind : u8 { kernel, program, yielding_program };  // The last gives way to kernels from its start.

// This process must have one thread. `scratch` is an empty folder. The warden writes a limit that is passed to
// `verdict`.
[[noreturn]] void become_worker(JobKind kind, Channel channel, int verdict, const std::string& scratch);

// For a process that was started in the sandbox, with its scratch folder as TMPDIR.
void answer_kernel_order(Channel& channel);

}  // namespace warpchalk::serve
