// The chosen thread, under the stage; or, on request, the variables of all the lanes of its warp.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

// Unless something else has taken that place.
void add_thread_panel(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
