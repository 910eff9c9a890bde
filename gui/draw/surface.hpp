// What a canvas keeps from one frame to the next.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gui/draw/drawing.hpp"
#include "gui/model/base/geometry.hpp"
#include "gui/model/base/type_map.hpp"
#include "sim/base/types.hpp"

struct ImFont;

namespace warpchalk::gui {

struct Fonts {
    std::array<ImFont*, 3> faces{};  // By Face.

    // Into the current ImGui context. Throws InputError if the font files cannot be found.
    static Fonts load();
};

// Throws InputError if it cannot be found.
std::string font_path(Face face);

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

struct Surface {
    Fonts fonts;
    bool live = true;                  // A user is at it, which is not so of an exported picture.
    std::optional<Drawing> drawing;    // Of the last frame, if it is wanted.
    std::optional<FrameLog> log;       // Likewise.
    std::optional<double> next_frame;  // In how many seconds the last frame asked for another.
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
