// Finding a file, and opening it.
#pragma once

#include "gui/model/files/file_names.hpp"

namespace warpchalk::gui {

// The entries whose names hold `typed`, in either case; those that begin with it come first. Hidden files are left out
// unless it begins with a full stop.
std::vector<const FolderEntry*> entries_matching(const FileBrowser& browser, const std::string& typed);
// "saxpy.cu", or "main.cu and 2 more".
std::string recent_name(const RecentFile& file);

// Adds the session's target to the recent files, unless it is a lesson of the course.
void remember_target(Session& session);

struct Browse {
    std::string folder;  // If empty, that of the file last opened, or else the current one.
    void operator()(Session& session) const;
};

inline void close_browser(Session& session) {
    session.browser = {};
}

// Paths are taken from the browser's folder while it is open. Several sources make one program, and a folder that is no
// scenario is browsed. If it fails, the browser says why, and what was open stays open.
struct OpenFiles {
    std::vector<std::string> paths;
    void operator()(Session& session) const;
};

}  // namespace warpchalk::gui
