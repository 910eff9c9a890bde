#include "scenarios/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "cuda/compile/diagnostic.hpp"
#include "scenarios/load/sections.hpp"
#include "sim/base/nearest.hpp"

namespace warpchalk {
namespace {

// Among many scenarios, "scenario.toml:3" alone does not say which.
Scenario load_listed_scenario(const std::string& folder) {
    try {
        return load_scenario(folder);
    } catch (const SourceError& error) {
        throw SourceError(fmt::format("{}/{}", folder, error.what()), error.diagnostics());
    }
}

Lesson lesson_from(const Scenario& scenario) {
    return {scenario.name, scenario.title, scenario.summary, scenario.folder};
}

// By name.
std::map<std::string, std::string, std::less<>> scenario_folders(const std::string& folder) {
    std::map<std::string, std::string, std::less<>> folders;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
        if (std::filesystem::exists(entry.path() / scenario_file_name, unreadable))
            folders[entry.path().filename()] = entry.path();
    }
    return folders;
}

}  // namespace

std::string lessons_folder() {
    std::error_code missing;
    const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", missing);
    const std::filesystem::path installed = program.parent_path().parent_path() / "share/warpchalk/lessons";
    return !missing && std::filesystem::is_directory(installed, missing) ? installed.string() : WARPCHALK_LESSONS;
}

std::vector<Lesson> lessons(const std::string& folder) {
    std::multimap<s64, Lesson> by_order;
    for (const auto& [name, path] : scenario_folders(folder)) {
        const Scenario scenario = load_listed_scenario(path);
        by_order.emplace(scenario.order, lesson_from(scenario));
    }
    if (by_order.empty()) throw InputError(fmt::format("there are no lessons in {}", folder));
    std::vector<Lesson> course;
    course.reserve(by_order.size());
    for (auto& [order, lesson] : by_order) course.push_back(std::move(lesson));
    return course;
}

std::optional<Lesson> find_lesson(std::string_view name) {
    const auto folders = scenario_folders(lessons_folder());
    const auto found = folders.find(name);
    if (found == folders.end()) return std::nullopt;
    return lesson_from(load_listed_scenario(found->second));
}

Lesson lesson_named(std::string_view name) {
    if (auto lesson = find_lesson(name)) return *lesson;
    std::vector<std::string> names;
    for (const Lesson& lesson : lessons()) names.push_back(lesson.name);
    throw InputError(fmt::format("there is no lesson '{}'. {}", name, suggestion(name, names)));
}

}  // namespace warpchalk
