// Shipped lessons and exercises are never written to. What the user makes of one is kept in their own data folder.
#pragma once

#include <string>

namespace warpchalk {

// Where the user's copy of a shipped file is, or would be. Empty if the file is not a shipped one.
std::string own_copy_path(const std::string& path);

// The user's copy if there is one, and otherwise `path`.
std::string working_copy_path(const std::string& path);

}  // namespace warpchalk
