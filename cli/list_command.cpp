#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "scenarios/course/outline.hpp"
#include "scenarios/course/progress.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "sim/base/files.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/base/wording.hpp"
#include "sim/model/exit_status.hpp"
#include "sim/report/json_report.hpp"

namespace warpchalk::cli {
namespace {

std::string needs_text(const std::string& lead, const std::vector<std::string>& needs) {
    return needs.empty() ? "" : wrapped(lead + "Needs first: ", listed(needs));
}

std::string chapters_text(const Outline& outline, const CourseProgress& progress, const Palette& palette) {
    std::size_t width = 0;
    for (const auto* entries : {&outline.lessons, &outline.exercises})
        for (const Lesson& entry : *entries) width = std::max(width, entry.shipped ? display_width(entry.name) : 0);
    const std::string indent(width + 4, ' ');
    std::string text;
    const auto add = [&](const Lesson& entry, const char* kind, const Standing& standing) {
        text +=
            palette.paint(Ink::strong, printable(fmt::format("  {:{}}  {}{}", entry.name, width, kind, entry.title)));
        if (!standing.status.empty())
            text += "  " + palette.paint(standing.share < 1 ? Ink::cyan : Ink::green, "[" + standing.status + "]");
        text += '\n' + (entry.summary.empty() ? "" : wrapped(indent, entry.summary)) + needs_text(indent, entry.needs);
    };
    std::size_t number = 0;
    for (const Chapter& chapter : outline.chapters) {
        text += '\n' + palette.paint(Ink::cyan, printable(fmt::format("{}. {}", ++number, chapter.title))) + '\n';
        text += needs_text("   ", chapter.needs) + '\n';
        for (const Lesson& lesson : outline.lessons)
            if (lesson.chapter == chapter.title) add(lesson, "", standing_in_lesson(lesson, progress));
        for (const Lesson& exercise : outline.exercises)
            if (exercise.chapter == chapter.title)
                add(exercise, "Exercise: ", standing_in_exercise(exercise, progress));
    }
    return text;
}

std::string names_json(const std::vector<std::string>& names) {
    std::string items;
    for (const std::string& name : names) items += (items.empty() ? "" : ",") + json_string(name);
    return '[' + items + ']';
}

std::string entries_json(const std::vector<Lesson>& all) {
    std::string items;
    for (const Lesson& entry : all) {
        items += fmt::format(
            R"({}{{"name":{},"title":{},"summary":{},"folder":{},"shipped":{},"chapter":{},"needs":{}}})",
            items.empty() ? "\n" : ",\n", json_string(entry.name), json_string(entry.title), json_string(entry.summary),
            json_string(entry.folder), entry.shipped, json_string(entry.chapter), names_json(entry.needs));
    }
    return items;
}

CourseProgress progress_to_list() {
    try {
        return load_progress();
    } catch (const std::runtime_error& error) {
        print_message(fmt::format("warpchalk: your progress cannot be read: {}\n", error.what()));
        return {};
    }
}

int run_list_command(const Request& request) {
    const Outline outline = course_outline(lessons(), grading::exercises());
    if (!request.json.empty())
        save_file(request.json, fmt::format("{{\"lessons\":[{}],\n\"exercises\":[{}]}}\n",
                                            entries_json(outline.lessons), entries_json(outline.exercises)));
    if (request.json != standard_output_path) {
        print_output(
            "The course, in order. Open a lesson or an exercise with `warpchalk NAME`.\n"
            "Mark a solution with `warpchalk check NAME FILE.cu`.\n" +
            chapters_text(outline, progress_to_list(), Palette::for_descriptor(STDOUT_FILENO)));
    }
    for (const std::string& problem : outline.problems) print_message("warpchalk: " + printable(problem) + '\n');
    return exit_clean;
}

}  // namespace

void declare_list(Command& command) {
    command.summary = "List the lessons and exercises, by chapter";
    command.examples = "  warpchalk list --json lessons.json";
    command.add_output("--json", "Also write the list as JSON; - is standard output", command.request.json);
    command.run = run_list_command;
}

}  // namespace warpchalk::cli
