#include "gui/panels/small_button.hpp"

namespace warpchalk::gui {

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

}  // namespace warpchalk::gui
