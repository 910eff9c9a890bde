#include "gui/model/export/file_names.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "gui/model/files/browser.hpp"

namespace warpchalk::gui {

bool file_exists(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
}

std::string whole_path(const std::string& typed) {
    const std::string path = with_home_expanded(typed);
    return std::filesystem::absolute(path.empty() ? "." : path).lexically_normal();
}

std::string unused_name(const std::string& name, const std::string& extension) {
    const std::string stem = std::filesystem::path(name).stem();
    for (int number = 1;; ++number) {
        std::string path = fmt::format("{}-{}{}", stem, number, extension);
        if (!file_exists(path)) return path;
    }
}

}  // namespace warpchalk::gui
