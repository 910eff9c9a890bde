// From a session to a bookmark, and back.
#pragma once

#include "gui/model/lecture/lecture_file.hpp"
#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

// Throws InputError if the target has no name to be found by again.
Bookmark bookmark_of(const Session& session);

// Nothing is compiled or run. Throws InputError if there is no such target, or it has no such page or knob.
Target bookmarked_target(const Bookmark& bookmark);

// The look stays, and so do the features that outlive a target. If it throws, the session is as it was.
void show_bookmark(Session& session, const Bookmark& bookmark);

// "coalescing · page 2 · memory · access 3"
std::string bookmark_summary(const Bookmark& bookmark);

}  // namespace warpchalk::gui
