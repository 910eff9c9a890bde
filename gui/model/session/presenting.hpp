// Present mode, and what a clicker does in it.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

void toggle_slide(Session& session);

// Takes a lesson in order: a page's slide, its picture, the answer, the rest of its run if that is short, the next
// page. With no lesson, it steps.
void click_on(Session& session);
void click_back(Session& session);

}  // namespace warpchalk::gui
