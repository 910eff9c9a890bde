#include "scenarios/grading/exercise/exercise_list.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "scenarios/grading/exercise/exercise.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"

namespace warpchalk::grading {
namespace {

struct ListedExercise {
    std::string name;
    std::string folder;
    std::size_t shelf = 0;  // Which of the searched folders has it.
};

// Of two with one name, the first is taken.
std::vector<ListedExercise> listed_exercises() {
    std::vector<std::string> shelves = own_folders();
    shelves.insert(shelves.begin(), exercises_folder());
    std::vector<ListedExercise> found;
    for (std::size_t shelf = 0; shelf < shelves.size(); ++shelf) {
        std::error_code unreadable;
        for (const auto& entry : std::filesystem::directory_iterator(shelves[shelf], unreadable)) {
            const std::string name = entry.path().filename();
            if (is_exercise_folder(entry.path()) && std::ranges::count(found, name, &ListedExercise::name) == 0)
                found.push_back({name, entry.path(), shelf});
        }
    }
    std::ranges::sort(found, {}, &ListedExercise::name);
    return found;
}

}  // namespace

std::string exercises_folder() {
    return std::filesystem::path(lessons_folder()).parent_path() / "exercises";
}

std::vector<Lesson> exercises() {
    std::multimap<std::pair<std::size_t, s64>, Lesson> ordered;
    for (const auto& [name, folder, shelf] : listed_exercises()) {
        try {
            const Scenario scenario = load_scenario(folder);
            ordered.emplace(std::pair(shelf, scenario.order), Lesson{.name = name,
                                                                     .title = scenario.title,
                                                                     .summary = scenario.summary,
                                                                     .folder = scenario.folder,
                                                                     .chapter = scenario.chapter,
                                                                     .shipped = shelf == 0,
                                                                     .needs = scenario.needs});
        } catch (const std::runtime_error& error) {
            // One teacher's mistake must not hide the rest.
            ordered.emplace(std::pair(shelf, Scenario().order), Lesson{name, "(cannot be read)", error.what(), folder});
        }
    }
    std::vector<Lesson> all;
    all.reserve(ordered.size());
    for (auto& [place, exercise] : ordered) all.push_back(std::move(exercise));
    return all;
}

std::vector<std::string> exercise_names() {
    std::vector<std::string> names;
    for (ListedExercise& exercise : listed_exercises()) names.push_back(std::move(exercise.name));
    return names;
}

std::optional<std::string> find_exercise(std::string_view name) {
    for (const ListedExercise& exercise : listed_exercises())
        if (exercise.name == name) return exercise.folder;
    return std::nullopt;
}

}  // namespace warpchalk::grading
