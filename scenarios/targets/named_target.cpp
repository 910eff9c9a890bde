#include "scenarios/targets/named_target.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cuda/runner/run_program.hpp"
#include "cuda/toolchain/nvcc/build_program.hpp"
#include "scenarios/course/catalogue.hpp"
#include "scenarios/grading/exercise/exercise.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/format/chalk_file.hpp"

namespace warpchalk {

std::optional<std::string> exercise_meant_by(const std::string& word) {
    if (is_bare_name(word)) {
        if (find_lesson(word)) return std::nullopt;
        if (auto listed = grading::find_exercise(word)) return listed;
    }
    const std::filesystem::path path(word);
    if (lower_case(path.filename().native()) == exercise_file_name && path_exists(path))
        return path.has_parent_path() ? path.parent_path().string() : ".";
    return is_exercise_folder(word) ? std::optional(word) : std::nullopt;
}

NamedTarget target_meant_by(const std::string& word) {
    using Kind = NamedTarget::Kind;
    if (const auto lesson = is_bare_name(word) ? find_lesson(word) : std::nullopt)
        return {Kind::scenario, lesson->folder};
    if (const auto exercise = exercise_meant_by(word)) return {Kind::scenario, *exercise};
    std::error_code ignored;
    if (!path_exists(word)) throw InputError(fmt::format("There is no lesson, file or folder {}.", word));
    if (std::filesystem::is_directory(word, ignored) || has_extension(word, ".toml")) return {Kind::scenario, word};
    if (is_program_source(word) || has_extension(word, ".o") || has_extension(word, ".a")) return {Kind::sources, word};
    if (has_extension(word, ".chalk") || is_chalk_file(word)) return {Kind::recording, word};
    if (is_executable(word)) return {Kind::executable, word};
    if (has_extension(word, ".lecture"))
        throw InputError(fmt::format("{} is a lecture, which only `view` and `export` open.", word));
    throw InputError(fmt::format("{} is not a source file, a scenario, a recording or an executable.", word));
}

}  // namespace warpchalk
