// Where warpchalk keeps what belongs to the user, by the XDG Base Directory Specification. None need exist yet.
#pragma once

#include <string>

namespace warpchalk {

// ~/.local/share/warpchalk, ~/.config/warpchalk and ~/.cache/warpchalk, unless the XDG variables name others.
std::string user_data_folder();
std::string user_config_folder();
std::string user_cache_folder();

}  // namespace warpchalk
