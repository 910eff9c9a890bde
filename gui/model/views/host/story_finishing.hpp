// What can be added to a story only once all of it is known.
#pragma once

#include "gui/model/views/host/host_story.hpp"

namespace warpchalk::gui {

// Gives arrays their types, the host's own steps their lines, and each finding its step.
void finish_story(HostStory& story, const Replay& replay);

}  // namespace warpchalk::gui
