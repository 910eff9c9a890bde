// The breakpoints' keys and menu items, and the strip that lists them under the stage.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_breakpoints(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
