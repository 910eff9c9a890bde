// A paragraph whose glossary terms are underlined: hovering defines one, and a click opens the glossary at it.
#pragma once

#include "gui/draw/canvas.hpp"
#include "gui/model/course/glossary_model.hpp"

namespace warpchalk::gui {

// `rect` is as high as `paragraph_height` says.
void linked_paragraph(Canvas& canvas, Rect rect, const LinkedText& text, const TextStyle& style, Commands& commands);

}  // namespace warpchalk::gui
