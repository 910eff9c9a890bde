// The Divergence view: one warp's lanes against time, and where the other warps of its block stand.
#pragma once

#include "gui/model/debugging/thread_details.hpp"
#include "gui/model/views/lane_history.hpp"

namespace warpchalk::gui {

struct DivergenceRow {
    LineTurn lanes;  // Of a fold, its first row.
    std::string number;
    std::string code;
    std::string note;           // "splits", "rejoin", "16 of 32"
    std::vector<float> shares;  // Only of a fold: by lane, how much of it the lane ran.
    bool future = false;
};

struct WarpChip {
    enum class State : u8 { unseen, running, waiting, finished };

    State state = State::unseen;
    std::string text;  // "line 7", "waits", "done"
    LaneMask active = 0;
    u32 lanes = 0;
};

struct DivergenceModel {
    std::string caption;
    std::string reason;  // Why there are no rows.
    WarpId warp;
    std::string block_title;
    u32 hue = 0;
    std::string waiters;  // "3 of 8 warps wait at the barrier on line 7"
    std::vector<WarpChip> warps;
    std::optional<WarpId> block_before;
    std::optional<WarpId> block_after;

    u32 lanes = 0;
    u32 first_thread = 0;
    std::optional<u32> chosen_lane;
    std::vector<DivergenceRow> rows;
    std::optional<std::size_t> current;
    Position position = 0;
    std::string summary;              // "splits 1 time · lanes busy 62%"
    std::vector<std::string> totals;  // Of the whole launch.
};

DivergenceModel divergence_model(const Session& session);

struct GoToLineTurn {
    Position position = 0;
    void operator()(Session& session) const;
};

// To the next place at which any warp's lanes part.
void go_to_next_split(Session& session);

}  // namespace warpchalk::gui
