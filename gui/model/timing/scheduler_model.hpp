// The Scheduler view: one SM's warps against cycles, over the whole sample and close to the present cycle.
#pragma once

#include "gui/model/debugging/thread_details.hpp"
#include "gui/model/session/scheduler_stepping.hpp"

namespace warpchalk::gui {

// Cycles from `first` up to `end`, mostly in one state.
struct StateRun {
    u32 first = 0;
    u32 end = 0;
    WarpState state = WarpState::absent;
    u32 line = 0;  // Only in the close-up.
};

// A place on the SM. When a warp ends, another may take it.
struct WarpRow {
    std::string label;
    u32 scheduler = 0;
    std::size_t warp = 0;  // The one that has it now, among the sample's.
    bool chosen = false;
    std::vector<StateRun> whole;
    std::vector<StateRun> close;  // One for each cycle.
};

inline constexpr std::size_t warp_states = 8;

struct SchedulerModel {
    SchedulerMoment moment;
    std::string caption;
    ThreadDetails details;
    std::vector<WarpRow> rows;  // By scheduler.
    u32 cycles_a_column = 1;
    u32 first_close = 0;
    u32 close_cycles = 0;  // None, if the whole is short enough to count.
    u32 came_from = 0;
    std::array<u64, warp_states> totals{};  // Of cycles, over all warps.
    std::array<u32, warp_states> now{};     // Of warps.
    double slots_used = 0;
    bool turned = false;  // The number of warps is not the launch's own.
};

// Only for a moment that has cycles.
SchedulerModel scheduler_model(SchedulerMoment moment, const Session& session);

// "issues", "global memory"
std::string_view state_title(WarpState state);

}  // namespace warpchalk::gui
