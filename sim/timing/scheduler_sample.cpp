#include "sim/timing/scheduler_sample.hpp"

#include <algorithm>

#include "sim/timing/launch_time.hpp"

namespace warpchalk {

SchedulerSample whole_sample(const SchedulerSample& sample) {
    return sample.job && sample.warps.empty() ? timing::watch_launch(sample.job) : sample;
}

SchedulerSample sample_with_warps(const SchedulerSample& sample, u32 warps) {
    if (!sample.job) return sample;
    const timing::Workload& workload = *sample.job->workload;
    std::vector<timing::BlockTurn> blocks;
    for (u32 left = warps; left > 0; left -= blocks.back().warps)
        blocks.push_back(
            {&workload.blocks[blocks.size() % workload.blocks.size()], std::min(left, workload.warps_in_block)});
    SchedulerSample changed = timing::watch_sm(*sample.job, blocks, static_cast<u32>(blocks.size()), true);
    changed.job = sample.job;
    return changed;
}

}  // namespace warpchalk
