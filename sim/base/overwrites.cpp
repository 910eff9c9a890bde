#include "sim/base/overwrites.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk {
namespace {

// Where a file would be made. A link may lead to one that is not there yet.
std::filesystem::path place_of_new_file(std::filesystem::path path) {
    constexpr int most_links = 40;
    std::error_code unreadable;
    for (int links = 0; links < most_links && std::filesystem::is_symlink(path, unreadable); ++links)
        path = path.parent_path() / std::filesystem::read_symlink(path, unreadable);
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unreadable), unreadable);
}

}  // namespace

bool is_same_file(const std::string& one, const std::string& other) {
    if (one.empty() || other.empty()) return false;
    if (std::error_code unreadable; path_exists(one) || path_exists(other))
        return is_file(one) && std::filesystem::equivalent(one, other, unreadable);
    const std::filesystem::path place = place_of_new_file(one);
    return !place.empty() && place == place_of_new_file(other);
}

void refuse_overwrites(const std::vector<NamedFile>& outputs, const std::vector<NamedFile>& inputs) {
    for (auto output = outputs.begin(); output != outputs.end(); ++output) {
        for (const NamedFile& input : inputs) {
            if (is_file(input.path) && is_same_file(output->path, input.path))
                throw InputError(
                    fmt::format("{} names {} {}, which would be lost.", output->role, input.role, input.path));
        }
        for (auto earlier = outputs.begin(); earlier != output; ++earlier) {
            // Standard output is appended to, whatever it leads to.
            if (output->path == "/dev/stdout" && earlier->path == output->path) continue;
            if (is_same_file(output->path, earlier->path))
                throw InputError(fmt::format("{} and {} name the same file, {}, so one of them would be lost.",
                                             earlier->role, output->role, earlier->path));
        }
    }
}

}  // namespace warpchalk
