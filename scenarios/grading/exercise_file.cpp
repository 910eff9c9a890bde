#include "scenarios/grading/exercise_file.hpp"

#include <fmt/format.h>

#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::grading {

std::optional<TomlNode> read_exercise_file(const std::string& folder, const char* name) {
    const std::string path = path_in_any_case(folder + "/" + name);
    if (!path_exists(path)) return std::nullopt;
    TomlNode document = parse_toml({name, path, read_text_file(path)});
    document.refuse_newer_format(newest_exercise_format, "exercise");
    if (const TomlNode* format = document.find("format"); format != nullptr && format->integer < 1)
        format->expected("1");
    return document;
}

}  // namespace warpchalk::grading
