// The scenario's knobs.
#pragma once

#include <map>

#include "gui/draw/canvas.hpp"
#include "gui/model/panels/lesson_model.hpp"

namespace warpchalk::gui {

// What is being typed into list knobs, by the knobs' names.
using KnobDrafts = std::map<std::string, std::string>;

float knobs_height(const std::vector<KnobRow>& rows);
void draw_knobs(Canvas& canvas, Rect rect, const std::vector<KnobRow>& rows, KnobDrafts& drafts, Commands& commands);

}  // namespace warpchalk::gui
