// The whole frame: it lays a scene's panels out round the stage. The window and exported pictures draw the same one.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

// Pixels to the design unit in a window of this size.
float scale_for(float width, float height, const Look& look = {});
Theme theme_for(const Look& look);

void draw_screen(Canvas& canvas, const Scene& scene, const Frame& frame);
// Along the foot of the window, for a notice or for progress.
Rect status_line(const Canvas& canvas);

}  // namespace warpchalk::gui
