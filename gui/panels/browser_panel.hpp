// The file browser, and the recent files in the toolbar's first menu.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_file_browser(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
