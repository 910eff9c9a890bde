#include "gui/model/files/file_names.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace warpchalk::gui {

std::string whole_path(const Files& files, const std::string& typed, const std::string& base) {
    const std::string path = typed == "~" || typed.starts_with("~/") ? files.home_folder() + typed.substr(1) : typed;
    return files.absolute(std::filesystem::path(base) / (path.empty() ? "." : path));
}

std::string short_path(const std::string& path, const std::string& home) {
    const bool within = home.size() > 1 && (path == home || path.starts_with(home + '/'));
    return within ? "~" + path.substr(home.size()) : path;
}

std::string unused_name(const Files& files, const std::string& name, const std::string& extension) {
    const std::string stem = std::filesystem::path(name).stem();
    for (int number = 1;; ++number) {
        std::string path = fmt::format("{}-{}{}", stem, number, extension);
        if (!files.exists(path)) return path;
    }
}

}  // namespace warpchalk::gui
