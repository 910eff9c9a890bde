// Small kernels, guilty and innocent, and what must be found in them.
#pragma once

#include <string>
#include <vector>

#include "sim/device/simulation.hpp"

namespace warpchalk::testing {

// The body of `k(const int* in, int* out, int* raw, int n)`, where `t` is threadIdx.x and `i` the index in the grid.
// Each array has 48 elements: `in` counts from 0, `out` is cleared, and `raw` is not initialised.
struct Suspect {
    std::string name;
    std::string body;               // `//!` marks the line of the finding.
    std::string kind;               // Of the one finding; empty for none.
    std::vector<std::string> says;  // Parts of its text.
    std::string launch = "grid = 2, block = 32";
    int n = 48;
    std::string helpers;  // Code before the kernel.
};

Recording record_suspect(const Suspect& suspect, const Settings& settings = {});
// All the words of a finding.
std::string words_of(const Finding& finding);
// Notes count only where the suspect's kind is one of theirs.
void check_verdict(const Suspect& suspect, const Report& report);
void check_in_both_builds(const std::vector<Suspect>& suspects, const RunControl& control = {});

}  // namespace warpchalk::testing
