// All that the report says of one launch's time.
#pragma once

#include "sim/timing/sm_job.hpp"

namespace warpchalk::timing {

// What it costs to work out is added to `steps`.
KernelEstimate estimate_from(const Recipe& recipe, bool with_scheduler_sample, u64& steps);

// For a launch that differs only a little: it takes `time` times as long over `work` times as much.
void rescale(KernelEstimate& estimate, double time, double work);

}  // namespace warpchalk::timing
