#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/exercises.hpp"
#include "cli/target.hpp"
#include "cuda/toolchain/includes.hpp"
#include "scenarios/bare/lone_source.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/grading/starting_points.hpp"
#include "scenarios/scenario/guess.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/targets/named_target.hpp"
#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/shell_words.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/model/exit_status.hpp"

namespace warpchalk::cli {
namespace {

struct NewOptions {
    std::vector<std::string> names;
    std::string from;
    bool exercise = false;
    bool program = false;
    bool handout = false;
};

std::string folder_to_copy(const std::string& word) {
    if (const std::optional<std::string> folder = exercise_meant_by(word)) return *folder;
    if (const std::optional<Lesson> lesson = find_lesson(word)) return lesson->folder;
    require_known_word(word, "lesson or exercise");
    if (!std::filesystem::is_directory(word) && !has_extension(word, ".toml")) {
        throw InputError(
            fmt::format("--from takes a lesson, an exercise, a scenario's folder or a file of kernels with no main(), "
                        "and {} is none of them.",
                        word));
    }
    return load_scenario(word).folder;
}

// The source and its headers, with the guesses as a scenario.toml. Empty unless the word names such a source.
std::optional<grading::FolderContents> guessed_files(const std::string& word) {
    const std::optional<Scenario> scenario = is_file(word) ? guessed_scenario({word}, LocalCompiler()) : std::nullopt;
    if (!scenario) return std::nullopt;
    grading::FolderContents contents{{"scenario.toml", scenario->file.text}};
    const std::string folder = std::filesystem::path(scenario->source.path).parent_path();
    const TranslationUnit unit = gather_includes(scenario->source, folder, {});
    for (std::size_t i = 0; i < unit.sources.size(); ++i) {
        const std::filesystem::path near =
            std::filesystem::path(unit.files[i]).lexically_relative(std::filesystem::canonical(folder));
        if (*near.begin() == "..")
            throw InputError(fmt::format("{} includes {}, which is outside its folder. Move that header there first.",
                                         word, near.string()));
        contents[near] = unit.sources[i].text;
    }
    for (const std::string& remark : scenario->guess->assumed(*scenario, {})) print_output(wrapped("", remark));
    for (const Unchecked& part : scenario->guess->left_out()) print_output(wrapped("", part.why));
    return contents;
}

grading::FolderContents starting_files(const NewOptions& options) {
    const std::string& name = options.names.front();
    if (options.exercise && options.program) throw InputError("--exercise and --program are two templates. Give one.");
    const bool is_template = options.exercise || options.program;
    const bool is_listed = !is_template && (find_lesson(name) || grading::find_exercise(name));
    const std::string& from = options.from.empty() && is_listed ? name : options.from;
    if (is_template && !from.empty())
        throw InputError(fmt::format("{} starts from a template, so it cannot be used with --from",
                                     options.program ? "--program" : "--exercise"));
    if (options.handout && from.empty())
        throw InputError("--handout needs the exercise to make it of: add --from EXERCISE");
    if (options.handout) return grading::handout_files(grading::load_exercise(exercise_named(from)));
    if (auto guessed = guessed_files(from)) return std::move(*guessed);
    if (!from.empty()) return grading::copied_files(folder_to_copy(from));
    return grading::template_files(options.program ? "program" : options.exercise ? "exercise" : "scenario");
}

int make_new(const NewOptions& options) {
    if (options.names.size() != 1 || options.names.front().empty())
        throw InputError("name one folder to make, as in `warpchalk new my-kernel`");
    const std::string& name = options.names.front();
    const grading::FolderContents contents = starting_files(options);
    grading::create_folder(name, contents);

    std::vector<std::string> files;
    for (const auto& [file, bytes] : contents) files.push_back(file);
    const std::string path = printable(shell_word(name.find('/') == std::string::npos ? "./" + name : name));
    std::string text = wrapped("", fmt::format("Made {}, with {}.", path, listed(files)));
    text += fmt::format("Open it with `warpchalk {0}`, or run it with `warpchalk check {0}`.\n", path);
    const auto is_solution = [](const std::string& file) {
        return file == grading::reference_file_name || file.starts_with("reference/");
    };
    if (std::ranges::any_of(files, is_solution))
        text += fmt::format(
            "It holds the solution. For students, make a handout: `warpchalk new NAME --from {} --handout`.\n", path);
    print_output(text);
    return exit_clean;
}

}  // namespace

void declare_new(Command& command) {
    auto& options = command.own<NewOptions>();
    command.summary = "Start a scenario or an exercise, from a template or as a copy";
    command.usage = "NAME [OPTIONS]";
    command.examples =
        "  warpchalk new my-kernel\n"
        "  warpchalk new homework-2 --exercise\n"
        "  warpchalk new homework-3 --program\n"
        "  warpchalk new my-sum --from sum.cu\n"
        "  warpchalk new my-lesson --from coalescing\n"
        "  warpchalk new for-students --from ./homework-2 --handout";
    command.add_words("NAME", "The folder to make; nothing is overwritten. A lesson's or an exercise's name copies it",
                      options.names);
    command.add_flag("--exercise", "Start an exercise, and not a plain scenario", options.exercise);
    command.add_flag("--program", "Start an exercise that is a whole program, with a Makefile", options.program);
    command.add("--from", "NAME", "Copy this lesson, exercise or folder; or save what is guessed for this .cu",
                [&options](const std::string& text) { options.from = text; });
    command.add_flag("--handout", "Leave out the exercise's solution and private inputs", options.handout);
    command.run = [&options](const Request&) { return make_new(options); };
}

}  // namespace warpchalk::cli
