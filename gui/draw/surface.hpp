// What a shell gives a canvas for each frame, and what that keeps from one frame to the next.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gui/draw/drawing.hpp"
#include "gui/model/base/type_map.hpp"

namespace warpchalk::gui {

// Where a piece of text was drawn, so that tests can find clipping and overlap.
struct DrawnText {
    std::string text;
    Rect ink;
    bool shortened = false;
    float pixels = 0;  // The size of its em.
};

struct DrawnControl {
    std::string id;  // With its index, if it has one: "finding 0".
    Rect rect;
};

struct FrameLog {
    std::vector<DrawnText> text;
    std::vector<DrawnControl> controls;
    std::string focus;  // The id of the one that has the keyboard.
};

// What the user has done since the last frame. Places are in pixels.
struct Input {
    Point size;         // Of the window.
    double now = 0;     // In seconds, from some time in the past.
    float elapsed = 0;  // Since the last frame.
    // As "z", "Z", "?", "Space", "Enter", "Esc", "Tab", "Left", "Shift+Left", "PageDown", "Ctrl+Shift+Z".
    std::vector<std::string> keys;
    std::string typed;  // Printable, in UTF-8.
    bool shift = false;
    bool repeating = false;  // A key is being held down.
    bool typing = false;     // A text field or the editor has the keyboard.
    Point pointer;
    float wheel = 0;
    int clicks = 0;  // If the main button has just gone down: 1, or 2 for a double click, and so on.
    bool button_down = false;
    bool dragging = false;
    bool pointer_used = false;
};

struct Surface {
    bool live = true;                  // A user is at it, which is not so of an exported picture.
    std::optional<Drawing> drawing;    // Of the last frame, if it is wanted.
    std::optional<FrameLog> log;       // Likewise.
    std::optional<double> next_frame;  // In how many seconds the last frame asked for another.
    std::vector<Rect> zooming;         // Where, in pixels, the wheel zoomed in the last frame.
    bool pointer_hidden = false;       // It then hovers over nothing.

    // The rest is the canvas's own.
    TypeMap kept;
    std::map<u32, float> eased;
    u32 focus = 0;  // The control that has the keyboard; 0 for none.
    bool focus_arriving = false;
    std::string wanted_focus;
    std::size_t menu_row = 0;
};

}  // namespace warpchalk::gui
