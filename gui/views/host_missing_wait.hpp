// Two operations on their streams' lines of time, the element that both touch, and where the wait should be.
#pragma once

#include "gui/draw/canvas.hpp"
#include "gui/model/views/host_model.hpp"

namespace warpchalk::gui {

void draw_missing_wait(Canvas& canvas, const MissingWaitModel& model, Rect area);

}  // namespace warpchalk::gui
