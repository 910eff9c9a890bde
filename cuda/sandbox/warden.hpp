// The process that stands outside a job, holds it to its limits, and leaves none of its processes behind.
#pragma once

#include "cuda/sandbox/sandbox.hpp"

namespace warpchalk {

// Forks, and returns only in the child, which is the job. It has no input, and its output passes through the warden.
// The warden ends with the job's exit code, or 128 plus its signal. It hands on SIGINT, and ends the job on SIGTERM or
// when its own parent dies. If it stops the job, it writes the limit to `verdict`, which the job does not keep.
// The calling process must have one thread. Files are counted in the sandbox's first writable folder.
void leave_warden_behind(const Sandbox& sandbox, int verdict);

// Once the warden has ended.
LimitPassed read_verdict(int verdict);

}  // namespace warpchalk
