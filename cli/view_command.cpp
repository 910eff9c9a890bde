#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/window.hpp"
#include "scenarios/course/catalogue.hpp"
#include "sim/model/exit_status.hpp"

namespace warpchalk::cli {
namespace {

int trace_instead_of_window(const Request& request, std::string_view obstacle) {
    const std::string& lesson = request.target.front();
    print_message(fmt::format("The window cannot open, because {}. Here is the first lesson, {}, as text.\n\n",
                              obstacle, lesson));
    const int status = run_trace_command(request);
    print_message("\nSee --help for what else works without a window.\n");
    return status;
}

}  // namespace

int run_view_command(const Request& request) {
    Request opening = request;
    if (request.target.empty()) {
        opening.target = {lessons().front().name};
        const std::string obstacle = window_obstacle();
        if (!obstacle.empty()) return trace_instead_of_window(opening, obstacle);
    }
    const bool names_place = request.page || request.names_place() || !request.assignments.empty();
    show_window(opening, request.target.empty() && !names_place && !request.present);
    return exit_clean;
}

void declare_view(Command& command) {
    command.summary = "Open the window (the default command)";
    command.examples =
        "  warpchalk view bank-conflicts --page 2\n"
        "  warpchalk view homework.cu -- 1000";
    command.add_target();
    command.add_place_options();
    command.add_run_options();
    command.run = run_view_command;
}

}  // namespace warpchalk::cli
