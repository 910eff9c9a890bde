// Words and marks that have been given their places, ready to be drawn anywhere.
#pragma once

#include "gui/draw/canvas.hpp"

namespace warpchalk::gui {

struct SetWords {
    Point at;  // The start of its baseline.
    float width = 0;
    std::string text;
    TextStyle style;
};

struct SetMark {
    // A `line` runs from the rect's first corner to its last.
    enum class Kind : u8 { fill, line, picture, link, term };

    Kind kind = Kind::fill;
    Rect rect;
    Colour colour;
    float size = 0;      // A fill's radius, or a line's thickness.
    std::string target;  // A link's address, or a term's name.
    std::string tip;
    std::shared_ptr<const markdown::Picture> picture;
};

// It reaches `above` and `below` its origin, which is on the baseline of a formula and at the top of a passage.
struct Typeset {
    float width = 0;
    float above = 0;
    float below = 0;
    std::vector<SetWords> words;
    std::vector<SetMark> marks;

    float height() const { return above + below; }
    // Grows to hold it. Words that go on from the last in the same style join them.
    void place(const Typeset& part, Point at);
    void add_line(Point from, Point to, Colour colour, float thickness);
    void add_fill(Rect rect, Colour colour, float radius = 0);
};

// On one line.
Typeset set_words(const Canvas& canvas, std::string_view text, const TextStyle& style);

// Gives the glossary's term that was clicked, if any.
std::optional<std::string> draw_typeset(Canvas& canvas, const Typeset& typeset, Point origin);

}  // namespace warpchalk::gui
