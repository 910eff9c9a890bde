#include "scenarios/course/outline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "sim/base/nearest.hpp"

namespace warpchalk {
namespace {

class Outliner {
public:
    Outliner(std::vector<Lesson> lessons, std::vector<Lesson> exercises)
        : outline_{std::move(lessons), std::move(exercises)} {
        for (Lesson& lesson : outline_.lessons) {
            by_name_.emplace(lesson.name, &lesson);
            names_.push_back(lesson.name);
        }
    }

    Outline outline() && {
        for (Lesson& lesson : outline_.lessons) drop_unknown_needs(lesson);
        for (Lesson& lesson : outline_.lessons) {
            break_cycles(lesson);
            if (lesson.chapter.empty()) lesson.chapter = "More lessons";
            join_chapter(lesson);
        }
        for (Lesson& exercise : outline_.exercises) {
            drop_unknown_needs(exercise);
            place_exercise(exercise);
            join_chapter(exercise);
        }
        for (Chapter& chapter : outline_.chapters) keep_nearest(chapter);
        return std::move(outline_);
    }

private:
    void drop_unknown_needs(Lesson& entry) {
        std::erase_if(entry.needs, [&](const std::string& name) {
            if (by_name_.contains(name)) return false;
            if (entry.shipped) return true;
            const std::optional<std::string> meant = nearest_name(name, names_);
            outline_.problems.push_back(fmt::format("{} needs '{}', and there is no such lesson.{}", entry.name, name,
                                                    meant ? fmt::format(" Did you mean '{}'?", *meant) : ""));
            return true;
        });
    }

    void break_cycles(Lesson& lesson) {
        if (!visited_.insert(lesson.name).second) return;
        trail_.push_back(lesson.name);
        std::erase_if(lesson.needs, [&](const std::string& name) {
            const auto start = std::ranges::find(trail_, name);
            if (start == trail_.end()) {
                break_cycles(*by_name_.at(name));
                return false;
            }
            outline_.problems.push_back(
                fmt::format("No lesson can come first: {} needs {}.", fmt::join(start, trail_.end(), " needs "), name));
            return true;
        });
        trail_.pop_back();
    }

    void place_exercise(Lesson& exercise) const {
        const std::vector<Lesson>& course = outline_.lessons;
        const auto offering = std::ranges::find(course, exercise.name, &Lesson::exercise);
        if (exercise.needs.empty() && offering != course.end()) exercise.needs = {offering->name};
        if (!exercise.chapter.empty()) return;
        exercise.chapter = "More exercises";
        for (const Lesson& lesson : course)
            if (std::ranges::count(exercise.needs, lesson.name) != 0) exercise.chapter = lesson.chapter;
    }

    void join_chapter(const Lesson& entry) {
        std::vector<Chapter>& chapters = outline_.chapters;
        auto chapter = std::ranges::find(chapters, entry.chapter, &Chapter::title);
        if (chapter == chapters.end()) chapter = chapters.insert(chapter, {entry.chapter});
        chapter->needs.insert(chapter->needs.end(), entry.needs.begin(), entry.needs.end());
    }

    void gather_needs(const std::string& name, std::set<std::string>& gathered) const {
        for (const std::string& need : by_name_.at(name)->needs)
            if (gathered.insert(need).second) gather_needs(need, gathered);
    }

    void keep_nearest(Chapter& chapter) const {
        std::set<std::string> outside;
        std::set<std::string> implied;
        for (const std::string& name : chapter.needs)
            if (by_name_.at(name)->chapter != chapter.title) outside.insert(name);
        for (const std::string& name : outside) gather_needs(name, implied);
        chapter.needs.clear();
        for (const std::string& name : names_)
            if (outside.contains(name) && !implied.contains(name)) chapter.needs.push_back(name);
    }

    Outline outline_;
    std::vector<std::string> names_;
    std::map<std::string, Lesson*> by_name_;
    std::set<std::string> visited_;
    std::vector<std::string> trail_;  // Each needs the next.
};

}  // namespace

const Lesson& Outline::lesson(std::string_view name) const {
    return *std::ranges::find(lessons, name, &Lesson::name);
}

Outline course_outline(std::vector<Lesson> lessons, std::vector<Lesson> exercises) {
    return Outliner(std::move(lessons), std::move(exercises)).outline();
}

}  // namespace warpchalk
