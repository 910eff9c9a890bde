// One paragraph of Markdown, broken into lines.
#pragma once

#include "gui/draw/typeset.hpp"
#include "scenarios/markdown/document.hpp"

namespace warpchalk::gui {

struct PassageStyle {
    TextStyle text;
    float width = 0;
    float tallest_picture = 320;
    float leading = 1.42F;  // From line to line, in ems.

    PassageStyle narrowed(float by) const { return {text, width - by, tallest_picture, leading}; }
    PassageStyle in(const TextStyle& other) const { return {other, width, tallest_picture, leading}; }
};

// Its origin is its top left corner, and its width that of its longest line.
Typeset set_lines(const Canvas& canvas, const std::vector<markdown::Inline>& inlines, const PassageStyle& style,
                  markdown::Alignment alignment = markdown::Alignment::left);

// In less than this, a word would have to be broken.
float widest_word(const Canvas& canvas, const std::vector<markdown::Inline>& inlines, const PassageStyle& style);

}  // namespace warpchalk::gui
