// The lessons that ship with warpchalk, and those in the user's own folders.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpchalk {

struct Scenario;

struct Lesson {
    std::string name;
    std::string title;
    std::string summary;  // For one of the user's own that cannot be loaded, the reason.
    std::string folder;   // For `load_scenario`.
    std::string chapter;
    std::size_t pages = 0;
    bool shipped = false;
    std::size_t questions = 0;
    std::vector<std::string> needs;
    std::string exercise;  // That it offers.
};

Lesson lesson_from(const Scenario& scenario, bool shipped);

// The scenarios in a folder's subfolders, other than exercises, in course order: by their `order`, then by name.
// Throws InputError if there are none, or one has a mistake.
std::vector<Lesson> lessons(const std::string& folder);
// The shipped ones, of which the first is the opening lesson, and then the user's own; but each chapter is kept
// together. One whose name an earlier one has taken goes by its folder's path.
std::vector<Lesson> lessons();

std::optional<Lesson> find_lesson(std::string_view name);

}  // namespace warpchalk
