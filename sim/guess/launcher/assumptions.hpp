// What was assumed of a launcher, in words.
#pragma once

#include "sim/guess/launcher/array_lengths.hpp"
#include "sim/model/report.hpp"

namespace warpchalk::guessing {

// `lengths` is by argument. "Assumed for solve: N = 1000; input (random) and output (zeros) have N floats."
std::string assumed_text(const std::string& launcher, const LauncherPlan& plan, std::span<const ArrayLength> lengths);

// "This depends on a guess: that ...". Empty if any arguments would give it.
std::string dependence_text(const Finding& finding, const LauncherPlan& plan, std::span<const ArrayLength> lengths);

}  // namespace warpchalk::guessing
