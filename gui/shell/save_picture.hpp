// Saving what the window shows as a PNG.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_picture_saving(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
