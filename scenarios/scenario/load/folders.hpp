// Where lessons and exercises lie. Shipped ones are never written to: what the user makes of one is kept in their own
// data folder.
#pragma once

#include <string>
#include <vector>

namespace warpchalk {

// share/warpchalk/lessons beside the executable's folder if that exists, else the source tree's.
std::string lessons_folder();
// Where a teacher's lessons and exercises are looked for: each folder in $WARPCHALK_PATH, and then `lessons` in the
// user's data folder. They need not exist.
std::vector<std::string> own_folders();

// As in a shell, a bare name is ours before it is a file's: `check reduction` must not run a program by surprise.
inline bool is_bare_name(const std::string& word) {
    return word.find_first_of("./") == std::string::npos;
}

inline constexpr const char* exercise_file_name = "exercise.toml";
bool is_exercise_folder(const std::string& folder);

// Where the user's copy of a shipped file is, or would be. Empty if the file is not a shipped one.
std::string own_copy_path(const std::string& path);

// The user's copy if there is one, and otherwise `path`.
std::string working_copy_path(const std::string& path);

}  // namespace warpchalk
