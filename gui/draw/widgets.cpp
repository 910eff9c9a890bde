#include "gui/draw/widgets.hpp"

#include <cmath>

namespace warpchalk::gui {
namespace {

constexpr float button_radius = 6;

float line_pitch(const Canvas& canvas, const TextStyle& style) {
    return std::round(std::max(style.size, canvas.theme.smallest) * 1.42F);
}

bool button_face(Canvas& canvas, Rect rect, std::string_view id, Emphasis emphasis, std::string_view tip) {
    const Theme& theme = canvas.theme;
    const Touch touch = emphasis == Emphasis::disabled ? Touch{} : canvas.touch(rect, id);
    const Colour face = emphasis == Emphasis::primary ? theme.accent : theme.raised;
    canvas.fill(rect, mix(face, theme.text, touch.held ? 0.2F : touch.hovered ? 0.1F : 0), button_radius);
    if (touch.hovered) canvas.tooltip(tip);
    return touch.clicked;
}

}  // namespace

bool button(Canvas& canvas, Rect rect, std::string_view id, std::string_view label, Emphasis emphasis,
            std::string_view tip) {
    const Theme& theme = canvas.theme;
    const bool clicked = button_face(canvas, rect, id, emphasis, tip);
    const TextStyle style = emphasis == Emphasis::primary
                                ? TextStyle{Face::bold, 15, theme.on_bright}
                                : TextStyle{Face::sans, 15, emphasis == Emphasis::plain ? theme.text : theme.muted};
    canvas.text_in(rect.inset(6, 0), label, style, Align::centre);
    return clicked;
}

bool small_button(Canvas& canvas, Rect& row, std::string_view id, std::string_view label, std::string_view tip,
                  bool lit) {
    if (label.empty()) return false;
    const Theme& theme = canvas.theme;
    const TextStyle style = theme.note().sized(12.5F).in(lit ? theme.on_bright : theme.text);
    const Rect box = row.cut_right(canvas.width(label, style) + 16, 6).with_height(21);
    const Touch touch = canvas.touch(box, id);
    canvas.fill(
        box, mix(lit ? theme.accent : mix(theme.raised, theme.rule, 0.4F), theme.text, touch.hovered ? 0.12F : 0), 5);
    canvas.text(box.centre(), label, style, Align::centre);
    if (touch.hovered) canvas.tooltip(tip);
    return touch.clicked;
}

bool arrow_button(Canvas& canvas, Rect rect, std::string_view id, bool forwards, bool enabled, std::string_view tip) {
    const bool clicked = button_face(canvas, rect, id, enabled ? Emphasis::plain : Emphasis::disabled, tip);
    const Point at = rect.centre();
    const float reach = forwards ? 4 : -4;
    canvas.triangle({at.x + reach, at.y}, {at.x - reach, at.y - 5}, {at.x - reach, at.y + 5},
                    enabled ? canvas.theme.text : canvas.theme.rule);
    return clicked;
}

std::optional<std::size_t> dropdown(Canvas& canvas, Rect rect, std::string_view id, std::string_view label,
                                    const std::vector<MenuItem>& items) {
    const bool open = button_face(canvas, rect, id, Emphasis::plain, {});
    const Rect words{rect.x + 6, rect.y, rect.w - 26, rect.h};
    const float width = canvas.text_in(words, label, canvas.theme.body().sized(15), Align::centre);
    const Point at{label.empty() ? rect.centre().x : words.centre().x + width / 2 + 11, rect.centre().y + 1};
    canvas.triangle({at.x - 4, at.y - 3}, {at.x + 4, at.y - 3}, {at.x, at.y + 3}, canvas.theme.text);
    return canvas.menu(rect, id, open, items);
}

std::optional<float> slider(Canvas& canvas, Rect rect, std::string_view id, float share, float notch) {
    const Theme& theme = canvas.theme;
    const Touch touch = canvas.touch(rect.inset(-8, 0), id);
    const Rect track = rect.with_height(4);
    canvas.fill(track, theme.rule, 2);
    canvas.fill({track.x, track.y, track.w * share, track.h}, theme.accent, 2);
    canvas.disc({track.x + track.w * share, track.centre().y}, touch.hovered || touch.held ? 8.5F : 7, theme.text);
    if (touch.focused) {
        if (canvas.take_key("Right")) return std::min(1.0F, share + notch);
        if (canvas.take_key("Left")) return std::max(0.0F, share - notch);
        if (canvas.take_key("Home")) return 0.0F;
        if (canvas.take_key("End")) return 1.0F;
    }
    if (!touch.held) return std::nullopt;
    return std::clamp((canvas.pointer().x - track.x) / track.w, 0.0F, 1.0F);
}

bool toggle(Canvas& canvas, Rect rect, std::string_view id, bool on) {
    const Rect track = Rect{rect.x, rect.y, 38, rect.h}.with_height(20);
    canvas.fill(track, on ? canvas.theme.good : canvas.theme.rule, 10);
    canvas.disc({on ? track.right() - 10 : track.x + 10, track.centre().y}, 8,
                on ? canvas.theme.on_bright : canvas.theme.text);
    return canvas.touch(rect, id).clicked;
}

Rect sheet(Canvas& canvas, Point size, std::string_view title) {
    const Rect window = canvas.bounds();
    const float width = std::min(size.x, window.w - 16);
    const Rect whole = window.inset((window.w - width) / 2, 0).with_height(std::min(size.y, window.h - 16));
    canvas.fill(whole, canvas.theme.panel, 12);
    canvas.outline(whole, canvas.theme.rule, 12);
    Rect inside = whole.inset(width < 600 ? 12 : 24, 14);
    canvas.text_in(inside.cut_top(32, 8), title, canvas.theme.caption());
    return inside;
}

std::string in_capitals(std::string_view words) {
    std::string text(words);
    for (char& letter : text) {
        if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
    }
    for (std::size_t at = text.find(" X ", 1); at != std::string::npos; at = text.find(" X ", at + 1))
        if (text[at - 1] >= '0' && text[at - 1] <= '9') text.replace(at + 1, 1, "×");
    return text;
}

float heading(Canvas& canvas, Rect rect, std::string_view words, std::optional<Colour> colour) {
    return canvas.text_in(rect, in_capitals(words), canvas.theme.heading().in(colour.value_or(canvas.theme.muted)));
}

void named_heading(Canvas& canvas, Rect rect, std::string_view name, std::string_view words) {
    const Theme& theme = canvas.theme;
    const TextStyle style{Face::bold, 14.5F, theme.text};
    const std::string rest = " · " + in_capitals(words);
    const float width = canvas.width(name, style) + canvas.width(rest, theme.heading());
    canvas.fill({rect.x - 3, rect.y, std::min(rect.w, width + 6), rect.h}, theme.panel, 3);
    rect.cut_left(canvas.text_in({rect.x, rect.y, rect.w / 2, rect.h}, name, style));
    canvas.text_in(rect, rest, theme.heading());
}

float paragraph_height(const Canvas& canvas, std::string_view words, const TextStyle& style, float width) {
    return real(canvas.wrap(words, style, width).size()) * line_pitch(canvas, style);
}

void paragraph(Canvas& canvas, Rect& area, std::string_view words, const TextStyle& style) {
    canvas.passage([&] {
        for (const std::string_view line : canvas.wrap(words, style, area.w)) {
            canvas.text({area.x, area.y + line_pitch(canvas, style) / 2}, line, style);
            area.y += line_pitch(canvas, style);
            area.h -= line_pitch(canvas, style);
        }
    });
}

}  // namespace warpchalk::gui
