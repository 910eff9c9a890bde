#include "cli/serve/worker/work_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>

namespace warpchalk::serve {
namespace {

constexpr const char* lock_name = "serving";

bool is_abandoned(const std::filesystem::path& root) {
    struct stat status{};
    if (!root.filename().native().starts_with("warpchalk-") || lstat(root.c_str(), &status) != 0 ||
        !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return false;
    const std::string lock_path = root.native() + std::string(stage_depths) + '/' + lock_name;
    const Descriptor lock(open(lock_path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    return flock(lock.number(), LOCK_EX | LOCK_NB) == 0;
}

}  // namespace

WorkFolder::WorkFolder() {
    const std::string& path = folder_.path();
    std::error_code passed_over;
    const std::filesystem::path root = path.substr(0, path.size() - stage_depths.size());
    for (const auto& entry : std::filesystem::directory_iterator(root.parent_path(), passed_over))
        if (is_abandoned(entry.path())) std::filesystem::remove_all(entry.path(), passed_over);

    // It has its name only once it is locked.
    folder_.write("starting", "");
    lock_ = Descriptor(open(folder_.path("starting").c_str(), O_RDONLY | O_CLOEXEC));
    if (flock(lock_.number(), LOCK_EX) == 0)
        std::rename(folder_.path("starting").c_str(), folder_.path(lock_name).c_str());
}

std::string WorkFolder::new_scratch() {
    const std::string path = folder_.path(std::to_string(++made_));
    // A system that cleans /tmp may have taken the folders above.
    std::error_code failed;
    std::filesystem::create_directories(path, failed);
    std::filesystem::permissions(path, std::filesystem::perms::owner_all, failed);
    return failed ? "" : path;
}

}  // namespace warpchalk::serve
