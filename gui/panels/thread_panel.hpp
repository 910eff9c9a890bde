// The chosen thread, under the stage.
#pragma once

#include "gui/draw/canvas.hpp"
#include "gui/model/panels/thread_details.hpp"

namespace warpchalk::gui {

// With `moved`, the latest lines are scrolled into sight.
void draw_thread_details(Canvas& canvas, Rect rect, const ThreadDetails& details, bool moved);

}  // namespace warpchalk::gui
