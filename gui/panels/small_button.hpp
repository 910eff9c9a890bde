// A button for a panel's title or foot.
#pragma once

#include "gui/draw/canvas.hpp"

namespace warpchalk::gui {

// It takes its room off the right of `row`. With no label there is no button.
bool small_button(Canvas& canvas, Rect& row, std::string_view id, std::string_view label, std::string_view tip,
                  bool lit = false);

}  // namespace warpchalk::gui
