// What several views draw alike.
#pragma once

#include "gui/draw/widgets.hpp"
#include "gui/model/session/session.hpp"
#include "gui/model/threads/grid_strip.hpp"

namespace warpchalk::gui {

// Takes its room off the top of `area`, unless the strip is empty.
void draw_grid_strip(Canvas& canvas, Rect& area, const GridStrip& strip, float height, Commands& commands);

// A value's way between a lane and memory.
struct Wire {
    Point from;
    Point to;
    Colour colour;
    bool chosen = false;
    bool faint = false;  // It was an earlier step's.
};

// While `travel` is under 1, the value is on its way.
void draw_wire(Canvas& canvas, const Wire& wire, float travel);

// The place of an element that does not exist.
void draw_ghost(Canvas& canvas, Rect rect);
// Three dots, upright, for what has been folded away.
void draw_fold(Canvas& canvas, Point centre);

}  // namespace warpchalk::gui
