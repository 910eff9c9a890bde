// What is wrong with the run. Clicking a finding goes to its step and thread.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_findings(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
