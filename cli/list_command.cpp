#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "scenarios/catalogue.hpp"
#include "sim/base/files.hpp"
#include "sim/report/exit_status.hpp"
#include "sim/report/json_report.hpp"
#include "sim/report/terminal_text.hpp"

namespace warpchalk::cli {
namespace {

std::string lessons_text(const std::vector<Lesson>& all, const Palette& palette) {
    std::size_t width = 0;
    for (const Lesson& lesson : all) width = std::max(width, display_width(lesson.name));
    std::string text = "Lessons, in order. Open one with `warpchalk NAME`.\n\n";
    for (const Lesson& lesson : all) {
        text += palette.paint(Ink::strong, fmt::format("  {:{}}  {}", lesson.name, width, lesson.title)) + '\n';
        if (!lesson.summary.empty()) text += wrapped(std::string(width + 4, ' '), lesson.summary);
    }
    return text;
}

std::string lessons_json(const std::vector<Lesson>& all) {
    std::string items;
    for (const Lesson& lesson : all) {
        items += fmt::format(R"({}{{"name":{},"title":{},"summary":{}}})", items.empty() ? "\n" : ",\n",
                             json_string(lesson.name), json_string(lesson.title), json_string(lesson.summary));
    }
    return fmt::format("{{\"lessons\":[{}],\n\"exercises\":[]}}\n", items);
}

}  // namespace

int run_list_command(const Request& request) {
    const std::vector<Lesson> all = lessons();
    if (!request.json.empty()) save_file(request.json, lessons_json(all));
    if (request.json != standard_output_path) print_output(lessons_text(all, Palette::for_descriptor(STDOUT_FILENO)));
    return exit_clean;
}

void declare_list(Command& command) {
    command.summary = "List the lessons";
    command.examples = "  warpchalk list --json lessons.json";
    command.add_output("--json", "Also write the list as JSON; - is standard output", command.request.json);
    command.run = run_list_command;
}

}  // namespace warpchalk::cli
