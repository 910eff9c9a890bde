// Bookmarks in the window: their keys, the note under the stage, and the list that edits them.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_lecture(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
