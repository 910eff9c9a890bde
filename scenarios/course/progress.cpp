#include "scenarios/course/progress.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "scenarios/scenario/load/toml_node.hpp"
#include "scenarios/scenario/load/toml_string.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/folder_lock.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text_file.hpp"
#include "sim/base/user_folders.hpp"

namespace warpchalk {
namespace {

constexpr s64 newest_progress_format = 1;

std::string progress_file_text(const CourseProgress& progress) {
    std::vector<std::string> passed;
    passed.reserve(progress.passed_exercises.size());
    for (const std::string& name : progress.passed_exercises) passed.push_back(in_toml_quotes(name));
    std::string text = fmt::format(
        "# Your progress through warpchalk's course. Delete this file to start afresh.\n"
        "format = {}\nlast_lesson = {}\npassed_exercises = [{}]\n",
        newest_progress_format, in_toml_quotes(progress.last_lesson), fmt::join(passed, ", "));
    for (const auto& [name, lesson] : progress.lessons) {
        text += fmt::format("\n[[lesson]]\nname = {}\npage = {}\ndone = [{}]\nright = [{}]\n", in_toml_quotes(name),
                            lesson.page, fmt::join(lesson.done, ", "), fmt::join(lesson.right, ", "));
    }
    return text;
}

std::set<u64> read_page_numbers(const TomlNode& list) {
    std::set<u64> numbers;
    for (const TomlNode& item : list.as_list()) numbers.insert(item.as_count());
    return numbers;
}

u64 pages_among(const std::set<u64>& numbers, const Lesson& lesson) {
    return static_cast<u64>(
        std::ranges::count_if(numbers, [&](u64 page) { return page >= 1 && page <= lesson.pages; }));
}

}  // namespace

Standing standing_in_lesson(const Lesson& lesson, const CourseProgress& progress) {
    const auto found = progress.lessons.find(lesson.name);
    if (found == progress.lessons.end() || lesson.pages == 0) return {};
    const u64 done = pages_among(found->second.done, lesson);
    if (done < lesson.pages)
        return {fmt::format("{} of {} pages", done, lesson.pages),
                static_cast<double>(done) / static_cast<double>(lesson.pages)};
    if (lesson.questions == 0) return {"Finished", 1};
    return {fmt::format("{} of {} right", pages_among(found->second.right, lesson), lesson.questions), 1};
}

Standing standing_in_exercise(const Lesson& exercise, const CourseProgress& progress) {
    return progress.passed_exercises.contains(exercise.name) ? Standing{"Passed", 1} : Standing{};
}

std::string progress_path() {
    return user_data_folder() + "/progress.toml";
}

CourseProgress load_progress(const std::string& path) {
    if (!path_exists(path)) return {};
    const TomlNode document = parse_toml({path, path, read_text_file(path)});
    document.require("format");
    document.refuse_newer_format(newest_progress_format, "record of progress");
    CourseProgress progress{.last_lesson = document.text_or("last_lesson")};
    for (const TomlNode& name : document.require("passed_exercises").as_list())
        progress.passed_exercises.insert(name.as_text());
    for (const TomlNode& table : document.tables("lesson")) {
        progress.lessons[table.require("name").as_text()] = {table.require("page").as_count(),
                                                             read_page_numbers(table.require("done")),
                                                             read_page_numbers(table.require("right"))};
    }
    return progress;
}

CourseProgress update_progress(const std::function<void(CourseProgress&)>& change, const std::string& path) {
    const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
    std::error_code refused;  // Saving gives the reason.
    std::filesystem::create_directories(folder, refused);
    const FolderLock lock(folder, LOCK_EX);
    const CourseProgress before = load_progress(path);
    CourseProgress after = before;
    change(after);
    if (after == before) return after;
    save_file(path, progress_file_text(after));
    return after;
}

void record_exercise_passed(const std::string& name) {
    update_progress([&](CourseProgress& progress) { progress.passed_exercises.insert(name); });
}

}  // namespace warpchalk
