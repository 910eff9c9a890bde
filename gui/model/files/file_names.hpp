// Paths as the user types and reads them.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

// Absolute, from `base` or else the current folder, with a leading ~/ as the home folder.
std::string whole_path(const Files& files, const std::string& typed, const std::string& base = {});
// With ~ for the home folder.
std::string short_path(const std::string& path, const std::string& home);
// "threads-1.png", in the current folder, after the last part of `name`.
std::string unused_name(const Files& files, const std::string& name, const std::string& extension);

}  // namespace warpchalk::gui
