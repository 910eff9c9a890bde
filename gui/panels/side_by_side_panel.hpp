// Two runs on one stage.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

// After all that may replace the stage.
void add_side_by_side(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
