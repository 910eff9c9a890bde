#include "scenarios/grading/exercise/exercise_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "scenarios/grading/exercise/exercise.hpp"
#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::grading {
namespace {

// Beside the real file, an editor's backup or a system's note on it is no rival; a second copy is.
bool seems_private_file(const std::string& name, bool has_real_one) {
    if (name.find("private") == std::string::npos || name.starts_with("._") || name.starts_with(".#")) return false;
    if (has_real_one) return name.ends_with(".toml") || name.ends_with(".toml.txt");
    const std::vector<std::string> words = words_between(name, ". ");
    static const std::vector<std::string> endings{"private", "txt", "rtf", "tml", "tom", "yaml", "yml", "ini"};
    return name.find("toml") != std::string::npos || std::ranges::count(endings, words.back()) != 0;
}

}  // namespace

std::optional<TomlNode> read_exercise_file(const std::string& folder, const char* name) {
    const std::string path = path_in_any_case(folder + "/" + name);
    if (!path_exists(path)) return std::nullopt;
    TomlNode document = parse_toml({name, path, read_text_file(path)});
    document.refuse_newer_format(newest_exercise_format, "exercise");
    if (const TomlNode* format = document.find("format"); format != nullptr && format->integer < 1)
        format->expected("1 or more");
    return document;
}

void refuse_misnamed_private_file(const std::string& folder) {
    const std::filesystem::path real = path_in_any_case(folder + "/" + private_file_name);
    const bool has_real_one = path_exists(real);
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
        const std::string name = entry.path().filename();
        if ((has_real_one && name == real.filename()) || entry.is_directory(unreadable) ||
            !seems_private_file(lower_case(name), has_real_one))
            continue;
        throw InputError(fmt::format("'{}' looks like private inputs, but only {} is read. {}, or move it out of {}.",
                                     name, has_real_one ? real.filename().native() : private_file_name,
                                     has_real_one ? "Merge the two" : "Rename it", folder));
    }
}

}  // namespace warpchalk::grading
