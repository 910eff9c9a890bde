// The measures of what the timing model estimates: "estimate().microseconds", "estimate(1).registers".
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/scenario/knobs/value.hpp"
#include "sim/model/report.hpp"

namespace warpchalk {

// The last number that the timed run prints. It is no part of a report.
inline constexpr std::string_view printed_field = "printed";

std::vector<std::string> estimate_fields();

// Of one launch, or of all. Throws ValueError if any of them has no estimate.
Value measure_estimate(const std::string& name, std::optional<u64> launch, const Report& optimised);

// The settings of the run whose estimates stand for a run with these.
Settings for_estimates(Settings settings);

}  // namespace warpchalk
