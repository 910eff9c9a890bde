// A lesson's page in present mode: its words, beside the source.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

// With no page, the source has all the room.
Panel slide_panel(const Page* page, Panel source);

}  // namespace warpchalk::gui
