// Names for the files that the window writes.
#pragma once

#include <string>

namespace warpchalk::gui {

// Absolute, with a leading ~/ as the home folder.
std::string whole_path(const std::string& typed);
// "threads-1.png", in the current folder, after the last part of `name`.
std::string unused_name(const std::string& name, const std::string& extension);

}  // namespace warpchalk::gui
