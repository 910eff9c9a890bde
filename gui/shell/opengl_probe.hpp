#pragma once

#include <string>

namespace warpchalk::gui {

// Opens a hidden window, and says which OpenGL it got. Throws InputError, with a clause, if there is none.
std::string opengl_renderer();

}  // namespace warpchalk::gui
