#include "scenarios/grading/exercise_file.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cuda/compile/text_file.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::grading {

std::optional<TomlNode> read_exercise_file(const std::string& folder, const char* name) {
    const std::string path = folder + "/" + name;
    if (std::error_code unreadable; !std::filesystem::exists(path, unreadable)) return std::nullopt;
    TomlNode document = parse_toml({name, path, read_text_file(path)});
    const TomlNode* format = document.find("format");
    if (format != nullptr && format->as_integer() > newest_exercise_format)
        throw Unsupported(fmt::format("{}:{}: this exercise is in format {}, and needs a newer warpchalk", name,
                                      format->where.line, format->integer));
    if (format != nullptr && format->integer < 1) format->expected("1");
    return document;
}

}  // namespace warpchalk::grading
