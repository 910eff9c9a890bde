// The course as chapters of lessons and exercises, with what each needs first.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenarios/course/catalogue.hpp"

namespace warpchalk {

struct Chapter {
    std::string title;
    // Lessons of other chapters, in course order, without those that another of them needs in its turn.
    std::vector<std::string> needs;
};

struct Outline {
    // In the order given. Each has a chapter, and needs only lessons that are here and do not lead back to it.
    std::vector<Lesson> lessons;
    std::vector<Lesson> exercises;
    std::vector<Chapter> chapters;
    // A sentence for each need that was left out. A site may hold a part of the shipped course, so those have none.
    std::vector<std::string> problems;

    const Lesson& lesson(std::string_view name) const;
};

// An exercise that names no needs follows the lesson that offers it, and one that names no chapter is in that of the
// last lesson that it needs.
Outline course_outline(std::vector<Lesson> lessons, std::vector<Lesson> exercises);

}  // namespace warpchalk
