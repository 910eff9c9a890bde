#include "scenarios/site/pack/pack_site.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/grading/class/own_work.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/scenario/launch/program.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/recorder/results_file.hpp"
#include "scenarios/site/pack/compile_ahead.hpp"
#include "scenarios/site/site_files.hpp"
#include "scenarios/targets/named_target.hpp"
#include "sim/base/digest.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text_file.hpp"
#include "sim/format/chalk_file.hpp"

namespace warpchalk::site {
namespace {

namespace fs = std::filesystem;
using grading::FolderContents;

// Every other file of a site is listed here, for the service worker and for the next `write_site`.
constexpr const char* list_name = "warpchalk-site.json";

FolderContents page_files() {
    const std::string folder = install_prefix() + "/share/warpchalk/page";
    if (!is_file(folder + "/index.html"))
        throw Unsupported(fmt::format("the built page is not in {}. In a checkout, `./run site` builds it.", folder));
    return grading::copied_files(folder);
}

// Only what is needed: its folder may hold anything else, even an exercise's reference.
FolderContents lesson_files(const Scenario& scenario) {
    const fs::path source = fs::path(scenario.source.path).lexically_relative(scenario.folder);
    if (source.empty() || *source.begin() == "..")
        throw InputError(fmt::format("for a site, the source of {} must lie within its folder", scenario.name));
    FolderContents files{{"scenario.toml", scenario.file.text}, {source, scenario.source.text}};
    if (const std::string results = stored_results_path(scenario); is_file(results))
        files["scenario.gpu.json"] = read_text_file(results);
    return files;
}

std::vector<NamedTarget> chosen_targets(const std::vector<std::string>& words) {
    std::vector<NamedTarget> named;
    named.reserve(words.size());
    for (const std::string& word : words) {
        if (has_extension(word, ".lecture"))
            throw Unsupported(fmt::format("a site cannot hold a lecture, such as {}", word));
        named.push_back(target_meant_by(word));
    }
    std::vector<Lesson> course = lessons(lessons_folder());
    for (const Lesson& exercise : grading::exercises())
        if (exercise.shipped) course.push_back(exercise);
    const auto is_named = [&](const Lesson& one) {
        return std::ranges::count(named, one.folder, &NamedTarget::path) != 0;
    };
    const bool chooses = std::ranges::any_of(course, is_named);
    // A window is never without a lesson.
    const bool has_lesson =
        std::ranges::any_of(course, [&](const Lesson& one) { return one.pages > 0 && is_named(one); });
    if (chooses) course.resize(has_lesson ? 0 : 1);
    for (const Lesson& lesson : course) named.push_back({NamedTarget::Kind::scenario, lesson.folder});
    return named;
}

class Packer {
public:
    void add(const NamedTarget& target) {
        if (target.kind == NamedTarget::Kind::scenario) return add_scenario(load_scenario(target.path));
        const std::string name = fs::path(target.path).filename().replace_extension(".chalk");
        claim(name);
        if (target.kind == NamedTarget::Kind::recording) {
            load_chalk(target.path);
            site_[recording_path(name)] = read_file(target.path, chalk_memory_limit);
            return;
        }
        WholeProgram program{.trust = Trust::typed, .quiet = true};
        (target.kind == NamedTarget::Kind::executable ? program.executable : program.files.emplace_back()) =
            target.path;
        const Settings settings{.schedule = Schedule::round_robin};
        const std::string executable = build_whole_program(program, settings.build, {});
        site_[recording_path(name)] = chalk_bytes(
            record_whole_program(program, executable, settings, {}, {.timeout_seconds = default_timeout_seconds}));
    }

    FolderContents finish() && {
        site_["course.json"] = nlohmann::json(course_).dump();
        Digest release;
        nlohmann::json paths;
        for (const auto& [path, bytes] : site_) {
            release.add(std::as_bytes(std::span(path))).add(std::as_bytes(std::span(bytes)));
            paths.push_back(path);
        }
        site_[list_name] = paths.dump();
        // A browser replaces what it has cached once this script changes.
        site_["offline.js"].insert(0, fmt::format("const release = \"{:016x}\";\n", release.value()));
        return std::move(site_);
    }

private:
    void claim(const std::string& name) {
        if (std::ranges::count(names_, name) != 0)
            throw InputError(fmt::format("a link could not tell apart the two targets that are named {}", name));
        names_.push_back(name);
    }

    void add_scenario(const Scenario& scenario) {
        claim(scenario.name);
        const bool is_exercise = is_exercise_folder(scenario.folder);
        const FolderContents files =
            is_exercise ? grading::handout_files(grading::load_exercise(scenario.folder)) : lesson_files(scenario);
        for (const auto& [path, text] : files)
            course_[fmt::format("{}/{}/{}", is_exercise ? "exercises" : "lessons", scenario.name, path)] = text;
        compile_ahead(grading::compiled_as_solution(scenario), site_);
    }

    FolderContents site_ = page_files();
    // What the page puts in its share/warpchalk.
    FolderContents course_{{"lessons/glossary.toml", read_text_file(lessons_folder() + "/glossary.toml")}};
    std::vector<std::string> names_;
};

std::vector<std::string> listed_files(const fs::path& folder) {
    if (!is_file(folder / list_name)) return {};
    try {
        return nlohmann::json::parse(read_text_file(folder / list_name));
    } catch (const nlohmann::json::exception&) {
        throw InputError(
            fmt::format("{} is damaged. Write the site to an empty folder.", (folder / list_name).string()));
    }
}

}  // namespace

FolderContents site_contents(const std::vector<std::string>& targets,
                             const std::function<void(const std::string&)>& on_target) {
    const std::vector<NamedTarget> chosen = chosen_targets(targets);
    Packer packer;
    for (const NamedTarget& target : chosen) {
        on_target(fs::path(target.path).filename());
        packer.add(target);
    }
    return std::move(packer).finish();
}

void require_site_folder(const std::string& folder) {
    std::error_code unreadable;
    if (!path_exists(folder) || !listed_files(folder).empty()) return;
    if (!fs::is_directory(folder, unreadable) || !fs::is_empty(folder, unreadable))
        throw InputError(fmt::format("{} is neither an empty folder nor a site, and was left as it is", folder));
}

void write_site(const std::string& folder, const FolderContents& contents) {
    const fs::path root = folder;
    for (const std::string& path : listed_files(root)) {
        const fs::path within = fs::path(path).lexically_normal();
        if (contents.contains(path) || within.empty() || within.is_absolute() || *within.begin() == "..") continue;
        std::error_code refused;
        fs::remove(root / within, refused);
        if (refused) throw InputError(fmt::format("cannot remove {}: {}", (root / within).string(), refused.message()));
    }
    // The list comes first, so that a site that was cut short can be written again.
    save_with_folders(root / list_name, contents.at(list_name));
    for (const auto& [path, bytes] : contents) save_with_folders(root / path, bytes);
}

}  // namespace warpchalk::site
