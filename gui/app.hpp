// The window.
#pragma once

#include <functional>

#include "gui/model/session/target.hpp"

namespace warpchalk::gui {

struct Session;

struct PictureSize {
    u32 width = 1600;
    u32 height = 900;
};

// Whether a window could be opened: it tries to connect.
bool display_exists();

// Returns when the user closes the window. Throws InputError if there is no display or no OpenGL.
// It throws that too for a view, page, step or thread that does not exist, and whatever running the target throws.
// `first` is a command for once the target is open.
void open_window(const Target& target, const Place& place = {}, const std::function<void(Session&)>& first = {});

}  // namespace warpchalk::gui
