// Calls a launcher in a child process that tells nobody, with arrays far longer than it needs, to see what it touches.
#pragma once

#include <optional>
#include <vector>

#include "cuda/libraries/launcher/launcher_call.hpp"

namespace warpchalk::runtime {

// By argument, just past the last byte that it touched, however it ended. Empty if it could not begin.
std::optional<std::vector<u64>> reach_in_trial(const guessing::LauncherPlan& plan, std::size_t trial,
                                               void (*function)());

}  // namespace warpchalk::runtime
