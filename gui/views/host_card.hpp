// One array in the Host view.
#pragma once

#include "gui/draw/canvas.hpp"
#include "gui/model/views/host_model.hpp"

namespace warpchalk::gui {

inline constexpr float least_card_height = 42;

// While `travel` is under 1, what the step changes has yet to arrive.
void draw_array_card(Canvas& canvas, const ArrayCard& card, PageHome side, Rect box, float travel);

}  // namespace warpchalk::gui
