// In the Scheduler view, the timeline and its keys move through one SM's cycles. A long wait of all warps is one step.
#pragma once

#include "gui/model/session/estimates.hpp"
#include "gui/model/session/timeline_model.hpp"

namespace warpchalk::gui {

inline bool steps_scheduler(const Session& session) {
    return session.view == "scheduler";
}

struct SmCycles {
    SchedulerSample sample;
    u32 own_warps = 0;        // Resident together, as the kernel was launched.
    std::vector<u32> issued;  // By cycle, how many schedulers issue.
    std::vector<u32> steps;   // Step n is at cycle `steps[n - 1]`.
};

SmCycles cycles_of(SchedulerSample sample);
// Null before its first, and after its end.
const WarpStretch* stretch_at(const WarpLife& warp, u32 cycle);
u32 end_of(const WarpLife& warp, const WarpStretch& stretch, const SchedulerSample& sample);

struct SchedulerMoment {
    LaunchTiming timing;
    std::shared_ptr<const SmCycles> cycles;  // Null if there is no sample.
    std::optional<u32> cycle;                // Empty at the start.
    // The warp that was clicked; or else one that issues now, or the next that will.
    const WarpLife* warp = nullptr;
    const WarpStretch* stretch = nullptr;
};

SchedulerMoment scheduler_moment(const Session& session);
// That warp's. Unknown at the start.
SourceLine scheduler_line(const Session& session);

u64 scheduler_step(const Session& session);
u64 scheduler_step_count(const Session& session);
void move_to_scheduler_step(Session& session, s64 number);
TimelineModel scheduler_timeline(const Session& session);

struct GoToCycle {
    u32 cycle = 0;
    void operator()(Session& session) const;
};

// The same warp again lets the choice go with the cycle.
struct ChooseWarp {
    std::size_t index = 0;
    void operator()(Session& session) const;
};

// How many are resident. With none, as many as the launch gives an SM.
struct SetWarps {
    std::optional<u32> warps;
    void operator()(Session& session) const;
};

}  // namespace warpchalk::gui
