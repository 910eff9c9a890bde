// Puts numbers to a kernel's parameters, its launch and its data. The arrays' lengths are left to trials.
#pragma once

#include "scenarios/bare/coverage.hpp"

namespace warpchalk::guessing {

// One way in which the kernel may be meant to run.
struct Variant {
    std::array<Formula, 3> block;
    s64 free_blocks = 3;      // Where no size tells.
    bool is_small = false;    // Sizes may have to fit in arrays of its own.
    bool ties_sizes = false;  // Sizes may have to equal each other.
    bool has_zeros = false;   // Whole numbers may be flags or counters.
};

// The sizes of the first trials leave no thread spare, and differ so that each one's part in a length shows.
inline constexpr std::size_t even_trials = 3;
inline constexpr std::size_t ragged_trial = even_trials;

KernelPlan draft_plan(const Reading& reading, const Coverage& coverage, const Variant& variant, std::size_t trial,
                      const Told& told);

// Small positive numbers, which suit most arithmetic. In TOML.
std::string usual_fill(const inspect::ElementType& type);

}  // namespace warpchalk::guessing
