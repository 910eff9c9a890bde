#include "scenarios/course/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/load/sections.hpp"
#include "sim/base/diagnostic.hpp"
#include "sim/base/nearest.hpp"
#include "sim/base/paths.hpp"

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

// By name.
std::map<std::string, std::string, std::less<>> scenario_folders(const std::string& folder) {
    std::map<std::string, std::string, std::less<>> folders;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
        if (exists_in_any_case(entry.path() / scenario_file_name) && !is_exercise_folder(entry.path()))
            folders[entry.path().filename()] = entry.path();
    }
    return folders;
}

enum class OnMistake : u8 { refuse, list_it };

std::vector<Lesson> lessons_in_order(const std::string& folder, OnMistake on_mistake) {
    std::multimap<s64, Lesson> by_order;
    const bool shipped = folder == lessons_folder();
    for (const auto& [name, path] : scenario_folders(folder)) {
        try {
            const Scenario scenario = load_listed_scenario(path);
            by_order.emplace(scenario.order, lesson_from(scenario, shipped))->second.name = name;
        } catch (const std::runtime_error& error) {
            if (on_mistake == OnMistake::refuse) throw;
            by_order.emplace(Scenario{}.order, Lesson{name, name + " (has a mistake)", error.what(), path});
        }
    }
    std::vector<Lesson> course;
    course.reserve(by_order.size());
    for (auto& [order, lesson] : by_order) course.push_back(std::move(lesson));
    return course;
}

std::vector<Lesson> by_chapter(std::vector<Lesson> course) {
    std::map<std::string, std::size_t> places;
    for (const Lesson& lesson : course) places.emplace(lesson.chapter, places.size());
    std::ranges::stable_sort(course, {}, [&](const Lesson& lesson) { return places[lesson.chapter]; });
    return course;
}

}  // namespace

Lesson lesson_from(const Scenario& scenario, bool shipped) {
    const auto questions =
        std::ranges::count_if(scenario.pages, [](const Page& page) { return page.prediction.has_value(); });
    return {.name = scenario.name,
            .title = scenario.title,
            .summary = scenario.summary,
            .folder = scenario.folder,
            .chapter = scenario.chapter,
            .pages = scenario.pages.size(),
            .shipped = shipped,
            .questions = static_cast<std::size_t>(questions),
            .needs = scenario.needs,
            .exercise = scenario.exercise};
}

std::vector<Lesson> lessons(const std::string& folder) {
    std::vector<Lesson> course = lessons_in_order(folder, OnMistake::refuse);
    if (course.empty()) throw InputError(fmt::format("there are no lessons in {}", folder));
    return course;
}

std::vector<Lesson> lessons() {
    std::vector<Lesson> course = lessons(lessons_folder());
    for (const std::string& folder : own_folders()) {
        for (Lesson& lesson : lessons_in_order(folder, OnMistake::list_it)) {
            if (std::ranges::count(course, lesson.name, &Lesson::name) != 0) lesson.name = lesson.folder;
            course.push_back(std::move(lesson));
        }
    }
    return by_chapter(std::move(course));
}

std::optional<Lesson> find_lesson(std::string_view name) {
    std::vector<std::string> places = own_folders();
    places.insert(places.begin(), lessons_folder());
    for (const std::string& place : places) {
        const auto folders = scenario_folders(place);
        if (const auto found = folders.find(name); found != folders.end())
            return lesson_from(load_listed_scenario(found->second), place == places.front());
    }
    return std::nullopt;
}

}  // namespace warpchalk
