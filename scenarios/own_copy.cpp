#include "scenarios/own_copy.hpp"

#include <filesystem>

#include "scenarios/catalogue.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/user_folders.hpp"

namespace warpchalk {

std::string own_copy_path(const std::string& path) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const fs::path shipped = fs::weakly_canonical(lessons_folder(), ignored).parent_path();
    const fs::path within = fs::weakly_canonical(fs::absolute(path, ignored), ignored).lexically_relative(shipped);
    if (within.empty() || *within.begin() == "..") return {};
    return user_data_folder() + "/edits/" + within.string();
}

std::string working_copy_path(const std::string& path) {
    const std::string copy = own_copy_path(path);
    return is_file(copy) ? copy : path;
}

}  // namespace warpchalk
