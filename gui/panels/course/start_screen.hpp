// The course and the exercises, with the user's progress, in place of the desk.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_start_screen(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
