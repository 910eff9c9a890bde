// Makes a race between streams, or with the host, happen: runs the later of its two operations first.
#pragma once

#include "sim/model/recording.hpp"
#include "sim/model/run_control.hpp"

namespace warpchalk {

// Its values are what the reader gets or, if both write, what stays.
Witness witness_of_missing_wait(const Recording& recording, const RunControl& control, const Finding& finding);

}  // namespace warpchalk
