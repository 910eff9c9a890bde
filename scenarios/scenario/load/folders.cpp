#include "scenarios/scenario/load/folders.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/user_folders.hpp"

namespace warpchalk {

std::string lessons_folder() {
    const std::string installed = install_prefix() + "/share/warpchalk/lessons";
    return path_exists(installed) ? installed : WARPCHALK_LESSONS;
}

std::vector<std::string> own_folders() {
    std::vector<std::string> folders;
    const char* path = std::getenv("WARPCHALK_PATH");
    std::vector<std::string> named = words_between(path != nullptr ? path : "", ":");
    named.push_back(user_data_folder() + "/lessons");
    for (const std::string& folder : named)
        if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
    return folders;
}

bool is_exercise_folder(const std::string& folder) {
    return !folder.empty() && exists_in_any_case(folder + "/" + exercise_file_name);
}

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
