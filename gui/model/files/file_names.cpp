#include "gui/model/files/file_names.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "gui/model/files/browser.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk::gui {

std::string whole_path(const std::string& typed) {
    const std::string path = with_home_expanded(typed);
    return std::filesystem::absolute(path.empty() ? "." : path).lexically_normal();
}

std::string unused_name(const std::string& name, const std::string& extension) {
    const std::string stem = std::filesystem::path(name).stem();
    for (int number = 1;; ++number) {
        std::string path = fmt::format("{}-{}{}", stem, number, extension);
        if (!path_exists(path)) return path;
    }
}

}  // namespace warpchalk::gui
