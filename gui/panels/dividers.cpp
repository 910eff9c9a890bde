#include "gui/panels/dividers.hpp"

#include <cmath>

#include "gui/draw/drag.hpp"

namespace warpchalk::gui {
namespace {

// The session hears of a drag only at its end, so that the settings are saved once.
struct DraggedPanes {
    Panes saved;
    Panes now;
};

Panes& dragged_panes(Canvas& canvas, const Panes& saved) {
    DraggedPanes& dragged = canvas.kept<DraggedPanes>();
    if (dragged.saved != saved) dragged = {saved, saved};
    return dragged.now;
}

}  // namespace

float Dividers::size(Pane pane, float usual, float least, float most) {
    const float chosen = dragged_panes(canvas_, saved_).*pane;
    return chosen > 0 ? std::min(std::max(chosen, least), most) : usual;
}

void Dividers::draw(Commands& commands) {
    constexpr float key_step = 20;
    for (const Gap& gap : gaps_) {
        const bool upright = gap.rect.h > gap.rect.w;
        const Touch touch = canvas_.touch(gap.rect, gap.id);
        const Drag drag = drag_of(canvas_, gap.id, touch);
        const Point middle = gap.rect.centre();
        const bool lit = touch.hovered || touch.held;
        canvas_.fill(
            upright ? Rect{middle.x - 1.5F, middle.y - 16, 3, 32} : Rect{middle.x - 16, middle.y - 1.5F, 32, 3},
            lit ? canvas_.theme.accent : canvas_.theme.rule, 1.5F);
        if (touch.hovered && !touch.held) canvas_.tooltip("Drag to resize. Double-click for the usual size.");
        const auto resize = [&](float size) {
            commands.emplace_back(
                [pane = gap.pane, size](Session& session) { session.look.panes.*pane = std::round(size); });
        };
        if (drag.moving) {
            const float by = upright ? canvas_.pointer().x - middle.x : middle.y - canvas_.pointer().y;
            dragged_panes(canvas_, saved_).*gap.pane = std::max(1.0F, gap.size + by);
            if (std::abs(by) > 0.5F) canvas_.wake_in(0);
        }
        if (drag.dropped) resize(gap.size);
        if ((touch.hovered && canvas_.input.clicks == 2) || (touch.focused && drag.clicked)) resize(0);
        if (touch.focused && canvas_.take_key(upright ? "Right" : "Up")) resize(gap.size + key_step);
        if (touch.focused && canvas_.take_key(upright ? "Left" : "Down")) resize(gap.size - key_step);
    }
}

}  // namespace warpchalk::gui
