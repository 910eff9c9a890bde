// The scenario's knobs.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_knobs(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
