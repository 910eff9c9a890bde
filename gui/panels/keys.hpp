// The keyboard: the scene's rows give both what keys do and the list that `?` shows.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_window_keys(const Session& session, Scene& scene);
// After all that may add keys or replace the stage: adds the stage's keys, and the list if it is open.
void add_key_list(const Session& session, Scene& scene);

struct ToggleKeyList {
    void operator()(Session& session) const;
};

// Null if the key does nothing. A capital that has no meaning of its own stands for its small letter.
Command command_for_key(const std::vector<KeyRow>& rows, const std::string& key);

}  // namespace warpchalk::gui
