// A lesson on speed draws a small case, and times a large one.
#pragma once

#include "scenarios/scenario/scenario.hpp"

namespace warpchalk {

// `knobs`, with those that the option `timed` sets. Throws InputError for a wrong name or value.
KnobValues timed_knobs(const Scenario& scenario, KnobValues knobs, const ViewOptions& show);

}  // namespace warpchalk
