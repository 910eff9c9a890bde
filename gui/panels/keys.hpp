// The keyboard: one table gives both what keys do and the list that `?` shows.
#pragma once

#include "gui/draw/canvas.hpp"
#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

// Keys do nothing while the user types into a field or has a menu open.
void read_keys(Commands& commands);
void draw_key_list(Canvas& canvas, Commands& commands);

}  // namespace warpchalk::gui
