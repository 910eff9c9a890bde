// The window.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

// Whether a window could be opened: it tries to connect.
bool display_exists();

// Returns when the user closes the window. Throws InputError if there is no display or no OpenGL.
// It throws that too for a view, page, step or thread that does not exist, and whatever running the target throws.
// `first` is a command for once the target is open.
void open_window(const Target& target, const Place& place = {}, const Command& first = {});

// Opens a hidden window, and says which OpenGL it got. Throws InputError, with a clause, if there is none.
std::string opengl_renderer();

}  // namespace warpchalk::gui
