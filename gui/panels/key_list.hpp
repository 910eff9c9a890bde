// The list of keys that `?` shows, made from the scene's own rows.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

// After all that may add keys or replace the stage: adds the stage's keys, and the list if it is open.
void add_key_list(const Session& session, Scene& scene);

struct ListKeys {
    bool open = true;
    void operator()(Session& session) const;
};

}  // namespace warpchalk::gui
