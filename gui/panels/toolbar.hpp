// The row along the top: what is open, the views, and how it is run.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

// The menus' own items. Features add theirs after these.
void add_menus(const Session& session, Scene& scene);
// After the features' items, since the list is long.
void add_lesson_list(const Session& session, Scene& scene);

void draw_toolbar(Canvas& canvas, Rect rect, const Scene& scene, Commands& commands);

}  // namespace warpchalk::gui
