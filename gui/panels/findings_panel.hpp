// What is wrong with the run. Clicking a finding goes to its step and thread.
#pragma once

#include "gui/draw/canvas.hpp"
#include "gui/model/panels/findings_model.hpp"

namespace warpchalk::gui {

// The height at which it would need no scrolling; 0 with nothing to list.
float findings_height(const Canvas& canvas, const std::vector<FindingRow>& rows, float width);
// With `moved`, the selected finding is scrolled into sight.
void draw_findings(Canvas& canvas, Rect rect, const std::vector<FindingRow>& rows, bool moved, Commands& commands);

}  // namespace warpchalk::gui
