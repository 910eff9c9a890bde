// Present mode: what a clicker does, and what is shown round the stage.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_present_keys(const Session& session, Scene& scene);
void add_presentation(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
