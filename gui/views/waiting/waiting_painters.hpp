// The Memory view's pictures of what waits: asynchronous copies, and lanes at an atomic.
#pragma once

#include "gui/draw/diagram.hpp"
#include "gui/model/waiting/copies_picture.hpp"
#include "gui/model/waiting/queue_picture.hpp"

namespace warpchalk::gui {

void draw_copies(Canvas& canvas, const CopiesPicture& picture, Rect area, float travel);
void draw_queues(Canvas& canvas, const QueuePicture& picture, Rect area, float travel, Commands& commands);

}  // namespace warpchalk::gui
