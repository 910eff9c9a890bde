// The lessons that ship with warpchalk.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpchalk {

struct Lesson {
    std::string name;
    std::string title;
    std::string summary;
    std::string folder;  // For `load_scenario`.
};

// share/warpchalk/lessons beside the executable's folder if that exists, else the source tree's.
std::string lessons_folder();

// The scenarios in a folder's subfolders, in course order: by their `order`, then by name. The first shipped one is
// the opening lesson. Throws InputError if there are none.
std::vector<Lesson> lessons(const std::string& folder = lessons_folder());

std::optional<Lesson> find_lesson(std::string_view name);
// Throws InputError, with the nearest match, if there is none such.
Lesson lesson_named(std::string_view name);

}  // namespace warpchalk
