// Questions about paths. What cannot be looked at counts as absent.
#pragma once

#include <string>
#include <string_view>

namespace warpchalk {

bool path_exists(const std::string& path);
// A regular file, or a link to one.
bool is_file(const std::string& path);

// In either case: "SCENARIO.TOML" has ".toml".
bool has_extension(std::string_view path, std::string_view extension);

// `path`, unless there is no such file and one beside it has that name in another case, as "KERNEL.CU" has.
std::string path_in_any_case(const std::string& path);

inline bool exists_in_any_case(const std::string& path) {
    return path_exists(path_in_any_case(path));
}

// The running program, and the folder above its own. Both are empty if Linux does not tell.
std::string own_executable();
std::string install_prefix();

}  // namespace warpchalk
