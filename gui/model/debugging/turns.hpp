// The teacher chooses which warp moves next.
#pragma once

#include <string>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct WarpChoice {
    WarpId warp;
    std::string name;    // "b2 w1"
    std::string status;  // "line 7", "waits", "done", "new"
    std::string tip;
    bool can_move = false;
    bool moved_last = false;
};

struct TurnsModel {
    std::vector<WarpChoice> warps;  // One page of them; none at the end of the run.
    bool has_more_pages = false;
    std::size_t chosen = 0;  // How many turns the run has that were chosen.
};

// Empty unless the user is choosing.
std::optional<TurnsModel> turns_model(const Session& session);

void toggle_choosing_turns(Session& session);
void next_page_of_warps(Session& session);

// Runs again with this warp moving at the present moment, and takes its step. Later choices are forgotten.
struct ChooseTurn {
    WarpId warp;
    void operator()(Session& session) const;
};

// Goes back to the schedule's own order, from the first choice on.
void forget_turns(Session& session);

}  // namespace warpchalk::gui
