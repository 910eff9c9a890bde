// The variables of every lane of the chosen thread's warp. Each lane has them as of its own latest step.
#pragma once

#include <string>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct LaneColumn {
    ThreadId thread;
    bool active = false;  // It takes part in the warp's latest step.
    bool chosen = false;
    Position position = 0;  // Of the step that its values are from.
};

struct LaneRow {
    std::string name;
    std::vector<std::string> values;  // By lane; empty where the variable has none.
};

struct LaneTable {
    std::string title;  // "block 2 · warp 0"; empty if no kernel ran.
    std::vector<LaneColumn> lanes;
    std::vector<LaneRow> rows;  // Of the variables that differ between lanes.
    std::string alike;          // The others, as "n = 18, k = 2".
    std::string remark;         // Why there are no rows.
};

LaneTable lane_table(const Session& session);

void toggle_lane_table(Session& session);

}  // namespace warpchalk::gui
