// Predict, then reveal: the question in place of the stage, and then its mark at the stage's foot.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void add_guessing(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
