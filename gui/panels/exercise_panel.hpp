// An exercise's task and marks, where a lesson has its page; and for a recording that `grade` saved, why it failed.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_exercise(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
