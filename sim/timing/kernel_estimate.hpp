// All that the report says of one launch's time.
#pragma once

#include "sim/timing/sm_job.hpp"

namespace warpchalk::timing {

// What it costs to work out is added to `steps`.
KernelEstimate estimate_from(const Recipe& recipe, bool with_scheduler_sample, u64& steps);

// A sample that was cut short stretches its blocks' first part over the launch, and lacks their last accesses. This
// takes the bytes that are moved from the launch's own counts instead. The time stays.
void correct_traffic(KernelEstimate& estimate, const Workload& workload, const Counts& counts, const L2Contents& l2);

// For a launch that differs only a little: it takes `time` times as long over `work` times as much.
void rescale(KernelEstimate& estimate, double time, double work);

}  // namespace warpchalk::timing
