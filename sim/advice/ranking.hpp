// Which notes on speed are given, and in what order (docs/findings.md).
#pragma once

#include <vector>

#include "sim/model/report.hpp"

namespace warpchalk::advice {

// A note must save this share of its kernel's time.
inline constexpr double least_share_saved = 0.05;

struct Candidate {
    Finding note;
    bool counts_show_it = false;  // It would be given with no estimate.
};

// Those that are worth giving, each with the time that it would save by the report's estimates.
std::vector<Finding> timed_notes(std::vector<Candidate> candidates, const Report& report);

// Adds the best few of each kind to the report's findings, the greatest saving first.
void add_ranked(std::vector<Finding> notes, Report& report);

}  // namespace warpchalk::advice
