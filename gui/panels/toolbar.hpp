// The row along the top: what is open, the views, and how it is run.
#pragma once

#include "gui/draw/canvas.hpp"
#include "gui/model/session/session.hpp"
#include "scenarios/catalogue.hpp"

namespace warpchalk::gui {

// `left_width` is that of the column below it.
void draw_toolbar(Canvas& canvas, Rect rect, float left_width, const Session& session, std::string_view view,
                  const std::vector<Lesson>& lessons, Commands& commands);

}  // namespace warpchalk::gui
