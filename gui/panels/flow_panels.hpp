// The keys, menu items and strips for following a value, choosing which warp moves, and replaying a race.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_flow(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
