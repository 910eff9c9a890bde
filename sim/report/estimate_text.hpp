// The report's lines on how long things would take.
#pragma once

#include <string>

#include "sim/model/estimate_sum.hpp"

namespace warpchalk {

// "an H100", "chalkboard"
std::string timed_machine_text(const Settings& settings);
// A line goes by its number alone only where there is no doubt about its file.
std::string line_label(const Sources& sources, const SourceLine& where);

// What stands under a kernel's heading. Empty unless each launch has an estimate. Errors come before speed, so beside
// them it has only the time and its limit.
std::string kernel_estimate_text(const Report& report, const EstimateSum& sum);
// The whole run's time, what the estimates leave out, and why any launch has none.
std::string run_estimate_text(const Report& report);

}  // namespace warpchalk
