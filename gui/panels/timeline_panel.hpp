// The buttons that move through a run, and its timeline.
#pragma once

#include "gui/draw/canvas.hpp"
#include "gui/model/panels/timeline_model.hpp"

namespace warpchalk::gui {

void draw_timeline(Canvas& canvas, Rect rect, const TimelineModel& model, const Playback& playback, Commands& commands);

}  // namespace warpchalk::gui
