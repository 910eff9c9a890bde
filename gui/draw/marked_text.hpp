// Warpchalk's own paragraphs, such as a finding, in which backticks mark the code that is quoted.
#pragma once

#include "gui/draw/canvas.hpp"

namespace warpchalk::gui {

struct TextSpan {
    std::size_t begin = 0;  // In bytes.
    std::size_t end = 0;
};

struct Prose {
    std::string text;
    std::vector<TextSpan> code;
};

// What stands between two backticks on one line is code. A backtick with no partner is kept.
Prose read_prose(std::string_view words);

// Like `paragraph`, with the code on a tint in place of its backticks.
float prose_height(const Canvas& canvas, std::string_view words, const TextStyle& style, float width);
void draw_prose(Canvas& canvas, Rect& area, std::string_view words, const TextStyle& style);

}  // namespace warpchalk::gui
