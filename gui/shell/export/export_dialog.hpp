// The Export menu, and the sheet that asks for a file and a range.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_exports(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
