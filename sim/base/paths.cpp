#include "sim/base/paths.hpp"

#include <filesystem>

#include "sim/base/text.hpp"

namespace warpchalk {

bool path_exists(const std::string& path) {
    std::error_code unreadable;
    return std::filesystem::exists(path, unreadable);
}

bool is_file(const std::string& path) {
    std::error_code unreadable;
    return std::filesystem::is_regular_file(path, unreadable);
}

bool has_extension(std::string_view path, std::string_view extension) {
    return lower_case(path).ends_with(extension);
}

std::string path_in_any_case(const std::string& path) {
    const std::filesystem::path wanted = path;
    if (path_exists(path)) return path;
    std::error_code missing;
    const std::filesystem::path folder = wanted.has_parent_path() ? wanted.parent_path() : ".";
    for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
        if (lower_case(entry.path().filename().native()) == lower_case(wanted.filename().native()))
            return wanted.parent_path() / entry.path().filename();
    }
    return path;
}

std::string own_executable() {
    std::error_code unreadable;
    return std::filesystem::read_symlink("/proc/self/exe", unreadable);
}

std::string install_prefix() {
    return std::filesystem::path(own_executable()).parent_path().parent_path();
}

}  // namespace warpchalk
