#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "scenarios/course/catalogue.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "sim/base/files.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/model/exit_status.hpp"
#include "sim/report/json_report.hpp"

namespace warpchalk::cli {
namespace {

std::string entries_text(const std::vector<Lesson>& all, const Palette& palette) {
    std::size_t width = 0;
    for (const Lesson& entry : all) width = std::max(width, entry.shipped ? display_width(entry.name) : 0);
    std::string text;
    for (const Lesson& entry : all) {
        const std::string line = fmt::format("  {:{}}  {}", entry.name, width, entry.title);
        text += palette.paint(Ink::strong, printable(line)) + '\n';
        if (!entry.summary.empty()) text += wrapped(std::string(width + 4, ' '), entry.summary);
    }
    return text;
}

std::string entries_json(const std::vector<Lesson>& all) {
    std::string items;
    for (const Lesson& entry : all) {
        items += fmt::format(R"({}{{"name":{},"title":{},"summary":{},"folder":{},"shipped":{}}})",
                             items.empty() ? "\n" : ",\n", json_string(entry.name), json_string(entry.title),
                             json_string(entry.summary), json_string(entry.folder), entry.shipped);
    }
    return items;
}

int run_list_command(const Request& request) {
    const std::vector<Lesson> course = lessons();
    const std::vector<Lesson> exercises = grading::exercises();
    if (!request.json.empty())
        save_file(request.json, fmt::format("{{\"lessons\":[{}],\n\"exercises\":[{}]}}\n", entries_json(course),
                                            entries_json(exercises)));
    if (request.json == standard_output_path) return exit_clean;
    const Palette palette = Palette::for_descriptor(STDOUT_FILENO);
    print_output(fmt::format(
        "Lessons, in order. Open one with `warpchalk NAME`.\n\n{}\n"
        "Exercises. Solve one with `warpchalk NAME`, or mark a file with `warpchalk check NAME FILE.cu`.\n\n{}",
        entries_text(course, palette), entries_text(exercises, palette)));
    return exit_clean;
}

}  // namespace

void declare_list(Command& command) {
    command.summary = "List the lessons and exercises";
    command.examples = "  warpchalk list --json lessons.json";
    command.add_output("--json", "Also write the list as JSON; - is standard output", command.request.json);
    command.run = run_list_command;
}

}  // namespace warpchalk::cli
