// One position in a run, with the facts about it that every model starts from.
#pragma once

#include <optional>

#include "gui/model/run/run.hpp"

namespace warpchalk::gui {

// As many threads as can be drawn side by side with their labels.
inline constexpr u32 most_threads_on_stage = 36;

struct ShownAccess {
    Step step;
    std::vector<LaneAccess> lanes;  // Never empty.

    const Request& request() const { return step.access->request; }
    Space space() const { return step.access->space; }
    const LaneAccess* of_lane(u32 lane) const;
};

struct Moment {
    Position position = 0;
    std::optional<Step> step;        // Empty at the start.
    const Launch* launch = nullptr;  // Null if no kernel ran. At the start, the first.
    WarpId warp;                     // The one that made the step.
    // The step's access or, if it made none, its warp's latest.
    std::optional<ShownAccess> access;
    std::optional<inspect::Decision> decision;  // That the step has just settled.
    bool warp_finished = false;
    ThreadId chosen;  // The followed thread, or else one that takes part in the step.

    bool accessed() const { return access && access->step.position == position; }
    std::optional<StepName> step_name() const { return step ? std::optional(step->name) : std::nullopt; }
    u32 warp_size() const { return launch->machine().warp_size; }
    u32 lanes_in(u32 warp_index) const;
    ThreadId thread(u32 lane) const { return {warp.block, warp.warp * warp_size() + lane}; }
    // The chosen thread's lane, if it is in the step's warp.
    std::optional<u32> chosen_lane() const;
    // Its part in `access`, or null.
    const LaneAccess* chosen_access() const {
        const std::optional<u32> lane = chosen_lane();
        return access && lane ? access->of_lane(*lane) : nullptr;
    }
    // The whole blocks that fit on the stage with the step's; that one alone if it is large.
    BlockRange blocks_on_stage() const;
    const Trace& trace(Run& run) const { return run.trace(launch->index, blocks_on_stage(), position); }
};

bool has_thread(const Launch& launch, ThreadId thread);
bool takes_part(ThreadId thread, const Step& step);
Moment moment_at(Run& run, Position position, std::optional<ThreadId> followed);

}  // namespace warpchalk::gui
