#include "gui/draw/typeset.hpp"

#include <bit>
#include <cmath>
#include <map>

namespace warpchalk::gui {
namespace {

bool goes_on_from(const SetWords& last, const SetWords& next) {
    return last.at.y == next.at.y && std::abs(last.at.x + last.width - next.at.x) < 0.01F &&
           last.style.face == next.style.face && last.style.size == next.style.size &&
           std::bit_cast<u32>(last.style.colour) == std::bit_cast<u32>(next.style.colour);
}

bool mark_term(Canvas& canvas, Rect words, const SetMark& mark, u64 index) {
    constexpr float dot_pitch = 4;
    const Touch touch = canvas.touch(words, "term " + mark.target, index);
    const float under = words.bottom() - 2.5F;
    if (touch.hovered) {
        canvas.fill({words.x, under, words.w, 1.5F}, canvas.theme.accent);
        canvas.tooltip(mark.tip);
    } else {
        for (int dot = 0; real(dot) * dot_pitch + 2 <= words.w; ++dot)
            canvas.fill({words.x + real(dot) * dot_pitch, under, 2, 1}, canvas.theme.accent);
    }
    return touch.clicked;
}

}  // namespace

void Typeset::place(const Typeset& part, Point at) {
    width = std::max(width, at.x + part.width);
    above = std::max(above, part.above - at.y);
    below = std::max(below, part.below + at.y);
    for (SetWords next : part.words) {
        next.at = {next.at.x + at.x, next.at.y + at.y};
        if (!words.empty() && goes_on_from(words.back(), next)) {
            words.back().text += next.text;
            words.back().width += next.width;
        } else {
            words.push_back(std::move(next));
        }
    }
    for (const SetMark& mark : part.marks) {
        Rect& rect = marks.emplace_back(mark).rect;
        rect = {rect.x + at.x, rect.y + at.y, rect.w, rect.h};
    }
}

void Typeset::add_line(Point from, Point to, Colour colour, float thickness) {
    marks.push_back({SetMark::Kind::line, {from.x, from.y, to.x - from.x, to.y - from.y}, colour, thickness});
}

void Typeset::add_fill(Rect rect, Colour colour, float radius) {
    marks.push_back({SetMark::Kind::fill, rect, colour, radius});
}

Typeset set_words(const Canvas& canvas, std::string_view text, const TextStyle& style) {
    const float em = std::max(style.size, canvas.theme.smallest);
    const float width = canvas.width(text, style);
    return {width, 0.76F * em, 0.22F * em, {{{}, width, std::string(text), style}}};
}

std::optional<std::string> draw_typeset(Canvas& canvas, const Typeset& typeset, Point origin) {
    std::optional<std::string> clicked;
    std::map<std::string_view, u64> times_seen;
    for (const SetMark& mark : typeset.marks) {
        const Rect rect{origin.x + mark.rect.x, origin.y + mark.rect.y, mark.rect.w, mark.rect.h};
        switch (mark.kind) {
            case SetMark::Kind::fill:
                // A rule is never thinner than a pixel, wherever it falls.
                canvas.fill(
                    {rect.x, rect.y, std::max(rect.w, 1 / canvas.scale()), std::max(rect.h, 1 / canvas.scale())},
                    mark.colour, mark.size);
                break;
            case SetMark::Kind::line:
                canvas.line({rect.x, rect.y}, {rect.right(), rect.bottom()}, mark.colour, mark.size);
                break;
            case SetMark::Kind::picture:
                canvas.picture(rect, mark.picture);
                if (canvas.hovering(rect)) canvas.tooltip(mark.tip);
                break;
            case SetMark::Kind::link:
                canvas.link(rect, mark.target, times_seen[mark.target]++);
                break;
            case SetMark::Kind::term:
                if (mark_term(canvas, rect, mark, times_seen[mark.target]++)) clicked = mark.target;
                break;
        }
    }
    canvas.passage([&] {
        for (const SetWords& words : typeset.words)
            canvas.text({origin.x + words.at.x, origin.y + words.at.y - canvas.baseline(words.style)}, words.text,
                        words.style);
    });
    return clicked;
}

}  // namespace warpchalk::gui
