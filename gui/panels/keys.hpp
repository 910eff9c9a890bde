// The window's own keys, and what a key does in a scene.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_window_keys(const Session& session, Scene& scene);

bool is_capital(const std::string& key);
// Null if the key does nothing. A capital that has no meaning of its own stands for its small letter.
Command command_for_key(const std::vector<KeyRow>& rows, const std::string& key);

}  // namespace warpchalk::gui
