// A run's launches, with those that repeat one another as one.
#pragma once

#include "gui/model/session/estimates.hpp"

namespace warpchalk::gui {

struct LaunchKind {
    std::string label;  // No two have the same.
    u32 index = 0;      // The one that is shown, or else the last, which finds the caches warm.
    const KernelEstimate* estimate = nullptr;
    bool shown = false;
};

// Those that have estimates, in order. Of very many, the longest.
std::vector<LaunchKind> launch_kinds(const LaunchTiming& timing);

// "Estimated for NVIDIA H100, with n = 4096"
std::string estimate_origin(const Session& session);

// "n = 4096 and tile = 16"; empty without the option `timed`.
std::string timed_size(const Session& session);

}  // namespace warpchalk::gui
