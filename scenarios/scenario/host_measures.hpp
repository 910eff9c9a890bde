// The measures of what a run prints, and of the calls that its host makes.
#pragma once

#include "scenarios/scenario/measure.hpp"
#include "sim/model/recording.hpp"

namespace warpchalk {

// Both throw ValueError.
Value measure_output(const Measure& measure, const Recording& recording);
Value last_number_printed(std::string_view output);
Value measure_calls(const Measure& measure, const Recording& recording);

}  // namespace warpchalk
