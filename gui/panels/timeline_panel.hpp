// The buttons that move through a run, and its timeline.
#pragma once

#include "gui/model/session/timeline_model.hpp"
#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_timeline(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
