// How long a launcher's arrays are meant to be, from how far it reached into far longer ones.
#pragma once

#include "sim/guess/launcher/launcher_plan.hpp"

namespace warpchalk::guessing {

// In bytes, by trial.
using ArrayReach = std::array<u64, launcher_trials>;

struct ArrayLength {
    u64 elements = 0;
    std::string formula;      // "M * K"
    bool is_overrun = false;  // The run will reach past a length that was guessed.
};

ArrayLength length_of(const LauncherPlan& plan, const LauncherArgument& array, const ArrayReach& reach);

}  // namespace warpchalk::guessing
