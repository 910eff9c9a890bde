// The lesson's page, and its question.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

// With the glossary, and the saving of progress.
void add_lesson_panel(const Session& session, Scene& scene);

}  // namespace warpchalk::gui
