// Keeps a job to its own files: with Landlock, or where Linux has none, in namespaces that bubblewrap makes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cuda/sandbox/sandbox.hpp"

namespace warpchalk {

// The standard streams stay open too.
void close_all_but(std::span<const int> kept);

// Confines this process, which must have one thread, and all that it starts. False if Linux has no Landlock or seccomp.
// Its own folder in /proc tells of this computer's paths and mounts.
bool confine_this_process(const Sandbox& sandbox, bool sees_own_folder = true);

// The words to put before a command so that it runs confined, in this folder. They name a descriptor that stays open.
std::vector<std::string> bubblewrap_options(const Sandbox& sandbox);

}  // namespace warpchalk
