// The source, with the launch line under it. Long lines are wrapped.
#pragma once

#include "gui/draw/canvas.hpp"
#include "gui/model/panels/source_model.hpp"

namespace warpchalk::gui {

// The height at which it would need neither scrolling nor squeezing.
float source_height(const Canvas& canvas, const SourceModel& model, float width);
// With `moved`, the current line is scrolled into sight.
void draw_source(Canvas& canvas, Rect rect, const SourceModel& model, bool moved, Commands& commands);

}  // namespace warpchalk::gui
