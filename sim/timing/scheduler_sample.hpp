// The first cycles of one SM, warp by warp, for the Scheduler view.
#pragma once

#include "sim/model/estimate.hpp"

namespace warpchalk {

// Only a run's first estimates hold their warps' stretches, which are large. This works out those of any.
SchedulerSample whole_sample(const SchedulerSample& sample);
// What the same SM would do with just this many of the kernel's warps. No block follows them.
SchedulerSample sample_with_warps(const SchedulerSample& sample, u32 warps);

}  // namespace warpchalk
