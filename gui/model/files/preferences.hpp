// What the window remembers from one day to the next: settings.toml in the user's configuration folder.
#pragma once

#include <string>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct Preferences {
    bool light = false;
    float zoom = 1;
    RecentFiles recent;
    Panes panes;
    bool operator==(const Preferences&) const = default;
};

Preferences preferences_of(const Session& session);

class PreferenceFile {
public:
    // A file that is missing or cannot be understood gives the defaults. Reading never changes it.
    PreferenceFile(const Files& files, std::string path);

    const Preferences& loaded() const { return loaded_; }
    // Why the file is not being used; empty if it is.
    const std::string& complaint() const { return complaint_; }

    // Writes only what differs between the two, so that it does not undo what another window has saved. A damaged file
    // is first moved aside, and one from a newer release is left alone. Throws InputError if it cannot be written.
    void save_changes(const Preferences& before, const Preferences& after) const;

private:
    const Files& files_;
    std::string path_;
    Preferences loaded_;
    std::string complaint_;
};

}  // namespace warpchalk::gui
