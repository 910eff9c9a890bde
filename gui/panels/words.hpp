// A page's or a note's words within a panel.
#pragma once

#include "gui/draw/markdown_layout.hpp"
#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

// Hovering over a glossary's term defines it, and a click opens the glossary there.
void draw_words(Canvas& canvas, Point origin, const Typeset& words, Commands& commands);
// They scroll if they must, with a bar just to the right of `rect`.
void draw_scrolling_words(Canvas& canvas, Rect rect, std::string_view id, const Typeset& words, Commands& commands);

}  // namespace warpchalk::gui
