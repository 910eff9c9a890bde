// The source, which can be edited in place, with the launch line under it and, on request, the PTX beside it.
#pragma once

#include "gui/model/panels/source_model.hpp"
#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

// With the breakpoints' keys and strip.
void add_source_panel(const Session& session, Scene& scene);

float source_height(const Canvas& canvas, const SourceModel& model, float width);
void draw_source(Canvas& canvas, Rect rect, const SourceModel& model, bool moved, Commands& commands);

}  // namespace warpchalk::gui
