// The source, which can be edited in place, with the launch line under it and, on request, the PTX beside it.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

// With the breakpoints' keys and strip.
void add_source_panel(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
