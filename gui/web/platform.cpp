#include "gui/web/platform.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "gui/shell/platform_parts.hpp"
#include "gui/web/coding.hpp"
#include "gui/web/exports.hpp"
#include "gui/web/messages.hpp"
#include "gui/web/programs.hpp"
#include "gui/web/remote.hpp"
#include "gui/web/site_extras.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/site/site_files.hpp"
#include "sim/base/files.hpp"
#include "sim/base/nearest.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk::gui {
namespace {

// Where the worker's script puts the user's files.
constexpr std::string_view opened_folder = "/opened/";

std::string path_named(const std::string& word) {
    // A lecture's targets are taken from its own folder, where a site and a dropped file have none.
    const std::filesystem::path whole = word;
    if (whole.is_absolute()) return path_exists(word) ? word : path_named(whole.filename());
    if (const std::optional<Lesson> lesson = find_lesson(word)) return lesson->folder;
    if (const std::optional<std::string> exercise = grading::find_exercise(word)) return *exercise;
    if (is_program_folder(program_folder(word))) return program_folder(word);
    if (has_extension(word, ".cu"))
        throw InputError(fmt::format(
            "This browser does not hold the program {}. To share a program, use \"Link to this code\".", word));
    if (!has_extension(word, ".chalk") || word.find('/') != std::string::npos) {
        std::vector<std::string> names = grading::exercise_names();
        for (const Lesson& lesson : lessons()) names.push_back(lesson.name);
        throw InputError(fmt::format("This site has no lesson '{}'. {}", word, suggestion(word, names)));
    }
    const std::string path = std::string(opened_folder) + word;
    if (is_file(path)) return path;
    const std::optional<std::string> bytes = site_file(site::recording_path(word));
    if (!bytes)
        throw InputError(fmt::format("This site has no {}. If it is a file of yours, drop it on the page.", word));
    save_with_folders(path, *bytes);
    return path;
}

Target load_in_page(Library::Words words, Library::Words /*arguments*/, const CompileOptions& compile) {
    if (words.empty()) throw InputError("Nothing was named to open.");
    const std::string path = path_named(words.front());
    if (is_program_folder(path)) return program_target(path, compile);
    Target target = is_file(path) && !has_extension(path, ".toml")
                        ? recorded_target(path)
                        : Target{.scenario = std::make_shared<const Scenario>(load_scenario(path))};
    target.words = {path};
    target.compile = compile;
    return target;
}

GpuModel gpu_model_from_site(const Session& session) {
    return recorded_gpu_model(session,
                              [&](const std::vector<compare::GpuResults>&) -> std::vector<compare::SweepResult> {
                                  if (!session.target.scenario) return {};
                                  const Js file = host().call<Js>("fetch", site::sweeps_path(*session.target.scenario));
                                  // Edited code has none, whether or not the site can be reached.
                                  if (file.isNull() || file.isString()) return {};
                                  return site::decode_sweeps(file.as<std::string>());
                              });
}

// From the site; or for a lecture that was dropped on the page, from the files that came with it, which have no
// folders.
void fetch_picture(const std::string& path) {
    static std::set<std::string> absent;
    if (path.starts_with(opened_folder)) {
        const std::string dropped = std::string(opened_folder) + std::filesystem::path(path).filename().string();
        if (!is_file(path) && is_file(dropped)) save_with_folders(path, read_file(dropped, ~u32{0}));
        return;
    }
    const std::string course = std::filesystem::path(lessons_folder()).parent_path();
    if (is_file(path) || !path.starts_with(course) || absent.contains(path)) return;
    const std::optional<std::string> png = site_file(site::pictures_path + path.substr(course.size()));
    if (png) save_with_folders(path, *png);
    if (!png) absent.insert(path);
}

Files files_in_page() {
    Files files = own_files();
    files.home_of = [usual = files.home_of](const std::string& path) {
        FileHome home = usual(path);
        home.is_homework = path.starts_with(program_folder(""));
        return home;
    };
    files.pick = [] { tell_page("pick"); };
    files.ask_for_program = [] { tell_page("ask"); };
    files.fetch_picture = fetch_picture;
    return files;
}

}  // namespace

const Platform& web_platform() {
    static const Platform platform{
        .files = files_in_page(),
        .library = own_library(load_in_page),
        .toolchain = web_toolchain(),
        .gpu = {.recorded = gpu_model_from_site,
                .measured = [](const Session&) -> GpuModel { throw Unsupported("A page cannot run code on a GPU."); }},
        .save_export = export_in_page,
        .only_downloads_pictures = true,
        .extras = site_extras(),
    };
    return platform;
}

}  // namespace warpchalk::gui
