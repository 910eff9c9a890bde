// Keeps a job to its own files: with Landlock, or where Linux has none, in namespaces that bubblewrap makes.
#pragma once

#include <string>
#include <vector>

#include "cuda/sandbox/sandbox.hpp"

namespace warpchalk {

// Confines this process, which must have one thread, and all that it starts. False if Linux has no Landlock or seccomp.
bool confine_this_process(const Sandbox& sandbox);

// The words to put before a command so that it runs confined, in this folder. They name a descriptor that stays open.
std::vector<std::string> bubblewrap_options(const Sandbox& sandbox);

}  // namespace warpchalk
