// How far the user has come through the course. It is kept between runs, in progress.toml in the user's data folder.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "scenarios/course/catalogue.hpp"
#include "sim/base/types.hpp"

namespace warpchalk {

// Pages are numbered from 1.
struct LessonProgress {
    u64 page = 1;         // The one that was open last.
    std::set<u64> done;   // Read, and its question revealed if it has one.
    std::set<u64> right;  // Its question has been answered rightly.
    bool operator==(const LessonProgress&) const = default;
};

struct CourseProgress {
    std::string last_lesson;
    std::map<std::string, LessonProgress, std::less<>> lessons;
    std::set<std::string, std::less<>> passed_exercises;
    bool operator==(const CourseProgress&) const = default;
};

struct Standing {
    std::string status;  // "3 of 8 pages", "5 of 7 right", "Passed"; empty if it has not been begun.
    double share = 0;    // 1 once it is finished.
};

Standing standing_in_lesson(const Lesson& lesson, const CourseProgress& progress);
Standing standing_in_exercise(const Lesson& exercise, const CourseProgress& progress);

std::string progress_path();

// Empty if there is no file yet. Throws InputError for a damaged file, and Unsupported for one from a newer release.
CourseProgress load_progress(const std::string& path = progress_path());

// Applies the change to what the file holds now, so that two windows lose nothing of each other's, and gives the
// result. A file that cannot be read is left as it is. Throws as `load_progress` does, and InputError if it cannot
// save.
CourseProgress update_progress(const std::function<void(CourseProgress&)>& change,
                               const std::string& path = progress_path());

// Throws as `update_progress` does.
void record_exercise_passed(const std::string& name);

}  // namespace warpchalk
