// The variables of a warp's lanes as a table, in place of the thread's details.
#pragma once

#include "gui/model/debugging/lane_table.hpp"
#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

Panel lanes_panel(LaneTable table);

}  // namespace warpchalk::gui
