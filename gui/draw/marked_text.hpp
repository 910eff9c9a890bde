// Paragraphs in which some words are marked, such as the code that a finding quotes.
#pragma once

#include <span>

#include "gui/draw/canvas.hpp"

namespace warpchalk::gui {

struct TextSpan {
    std::size_t begin = 0;  // In bytes.
    std::size_t end = 0;
};

// Told where a span lies, once for each line that it is on.
using SpanMarker = std::function<void(std::size_t span, Rect box, bool continued)>;

// `rect` is as high as `paragraph_height` says. Marks are drawn beneath the text.
void marked_paragraph(Canvas& canvas, Rect rect, std::string_view text, const TextStyle& style,
                      std::span<const TextSpan> spans, const SpanMarker& mark);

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
