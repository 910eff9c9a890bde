// Tells a drag from a click, for a mouse and a finger alike.
#pragma once

#include <string>
#include <string_view>

#include "gui/draw/canvas.hpp"

namespace warpchalk::gui {

struct Drag {
    bool began = false;  // The control was taken hold of in this frame.
    bool moving = false;
    bool dropped = false;  // Every control of this id hears of it, wherever the pointer is.
    bool clicked = false;  // And not dragged.
    Point from;
};

inline Drag drag_of(Canvas& canvas, std::string_view id, const Touch& touch) {
    struct Hold {
        std::string id;
        Point from;
        bool moved = false;
        std::optional<double> let_go = -1;
    };
    Hold& hold = canvas.kept<Hold>();
    const Input& input = canvas.input;
    const bool began = touch.held && hold.let_go && hold.let_go != input.now;
    if (began) hold = {std::string(id), canvas.pointer(), false, std::nullopt};
    if (!input.button_down && !hold.let_go) hold.let_go = input.now;
    const bool moving = touch.held && input.dragging;
    hold.moved |= moving;
    const bool dropped = hold.moved && hold.let_go == input.now && hold.id == id;
    return {began, moving, dropped, touch.clicked && !dropped, hold.from};
}

}  // namespace warpchalk::gui
