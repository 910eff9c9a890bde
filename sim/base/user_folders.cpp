#include "sim/base/user_folders.hpp"

#include <cstdlib>

namespace warpchalk {
namespace {

// The specification has relative paths ignored. With no home at all, this gives a folder that cannot be made.
std::string xdg_folder(const char* variable, const char* under_home) {
    const char* chosen = std::getenv(variable);
    if (chosen != nullptr && *chosen == '/') return std::string(chosen) + "/warpchalk";
    const char* home = std::getenv("HOME");
    return std::string(home != nullptr && *home == '/' ? home : "/dev/null/no-home") + under_home + "/warpchalk";
}

}  // namespace

std::string user_data_folder() {
    return xdg_folder("XDG_DATA_HOME", "/.local/share");
}

std::string user_config_folder() {
    return xdg_folder("XDG_CONFIG_HOME", "/.config");
}

std::string user_cache_folder() {
    return xdg_folder("XDG_CACHE_HOME", "/.cache");
}

}  // namespace warpchalk
