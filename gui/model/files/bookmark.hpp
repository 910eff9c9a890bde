// From a lecture's file to its bookmarks to a session, and back.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

// Throws SourceError, with the line, for a mistake in it, and InputError if it cannot be read.
Lecture load_lecture(const Files& files, const std::string& path);

// Atomically, with paths relative to the file. Throws InputError.
void save_lecture(const Files& files, Lecture& lecture);

// Throws InputError if the target has no name to be found by again.
Bookmark bookmark_of(const Session& session);

// Nothing is compiled or run. Throws InputError if there is no such target, or it has no such page or knob.
Target bookmarked_target(const Library& library, const Bookmark& bookmark);

// The look stays, and so does `window`. If it throws, the session is as it was.
void show_bookmark(Session& session, const Bookmark& bookmark);

// "coalescing · page 2 · memory · access 3"
std::string bookmark_summary(const Bookmark& bookmark);

}  // namespace warpchalk::gui
