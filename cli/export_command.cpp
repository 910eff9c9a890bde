#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/option_values.hpp"
#include "cli/target.hpp"
#include "cli/window.hpp"
#include "scenarios/standalone/standalone.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/text.hpp"
#include "sim/model/exit_status.hpp"

namespace warpchalk::cli {
namespace {

constexpr double fastest_export = 50;

std::string lower_case_extension(const std::string& path) {
    return lower_case(path.substr(std::min(path.rfind('.'), path.size())));
}

void save_program(const Request& request) {
    const Target target(request, {});
    if (!target.scenario()) {
        throw InputError(fmt::format("only a lesson or a scenario can be made into a .cu, and {} is neither",
                                     request.target.front()));
    }
    require_replaceable_program(request.output);
    const Setup setup = target.scenario_setup();
    save_file(request.output, standalone_program({target.scenario_to_run(), setup.knobs, setup.settings,
                                                  target.scenario_compile_options(),
                                                  request.output.substr(request.output.rfind('/') + 1)}));
}

int run_export_command(const Request& request, const ExportOptions& options) {
    if (request.output.empty()) throw InputError("name the file to write, as in -o picture.png");
    const std::string extension = lower_case_extension(request.output);
    const auto refuse = [&](bool misplaced, std::string_view names) {
        if (misplaced) throw InputError(fmt::format("{} cannot be used for a {} file", names, extension));
    };
    if (std::ranges::count(picture_extensions, extension) == 0 && extension != ".cu") {
        throw Unsupported(fmt::format(
            "`export` writes .png, .svg, .pdf, .gif, .html and .cu files, and {} is none of them", request.output));
    }
    const bool holds_one = extension == ".png" || extension == ".svg" || extension == ".cu";
    const bool on_paper = options.handout || options.worksheet;
    refuse(extension != ".gif" && request.speed, "--speed");
    refuse(holds_one && (request.first_step || request.last_step), "--from and --to");
    refuse(holds_one && options.pages, "--pages");
    refuse(extension != ".pdf" && on_paper, "--handout and --worksheet");
    refuse(extension != ".png" && extension != ".svg" && extension != ".pdf" && options.figure, "--figure");
    refuse(extension == ".cu" && (request.names_place() || request.picture_size || request.present || request.theme),
           "the options of a picture");
    if (std::ranges::count(std::array{options.figure, options.handout, options.worksheet}, true) > 1)
        throw InputError("choose one of --figure, --handout and --worksheet");
    if (on_paper && (request.picture_size || request.present || request.theme))
        throw InputError("a handout or a worksheet is A4 on white, so it takes no --size, --present or --theme");
    if ((options.pages || on_paper) && (request.page || request.names_place() || !request.assignments.empty())) {
        throw InputError(
            fmt::format("with {}, each page sets its own knobs, view and step. Choose pages with --from and --to.",
                        options.pages     ? "--pages"
                        : options.handout ? "--handout"
                                          : "--worksheet"));
    }
    if (extension == ".cu") {
        save_program(request);
    } else {
        save_pictures(request, extension, options);
    }
    return exit_clean;
}

double speed_value(const std::string& text) {
    try {
        if (const double speed = seconds_value(text); speed > 0 && speed <= fastest_export) return speed;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it would speak of seconds.
    }
    throw InputError(fmt::format("expected a number above 0 and up to {}, not '{}'", fastest_export, text));
}

}  // namespace

void declare_export(Command& command) {
    Request& request = command.request;
    command.summary = "Save a picture, a handout, an animation, a web page or a program";
    command.examples =
        "  warpchalk export coalescing --view memory --step 1 -o sectors.png\n"
        "  warpchalk export coalescing --view memory --step end --figure -o sectors.svg\n"
        "  warpchalk export coalescing --worksheet -o worksheet.pdf\n"
        "  warpchalk export threads --page 4 --from 0 --to 10 -o threads.gif\n"
        "  warpchalk export bank-conflicts --pages -o lesson.html\n"
        "  warpchalk export week3.lecture --present -o week3.html\n"
        "  warpchalk export coalescing --set stride=4 -o stride.cu";
    command.add_target();
    command.add("-o,--output", "FILE", "The .png, .svg, .pdf, .gif, .html or .cu file to write",
                [&request](const std::string& text) {
                    if (lower_case_extension(text) == ".cu") require_writable(text);
                    request.output = lower_case_extension(text) == ".cu" ? text : output_path_value(text);
                });
    command.add("--size", "WxH", "In pixels (default 1600x900; 1280x720 for a GIF)",
                [&request](const std::string& text) { request.picture_size = picture_size_value(text); });
    command.add("--from", "N", "Start a .pdf, .gif or .html at this step, page or bookmark",
                [&request](const std::string& text) { request.first_step = step_value(text); });
    command.add("--to", "N", "End it at this one",
                [&request](const std::string& text) { request.last_step = step_value(text); });
    auto& options = command.own<ExportOptions>();
    command.add_flag("--pages", "Take a lesson's pages and their answers, and not the steps of one", options.pages);
    command.add_flag("--figure", "Draw the stage alone, in large type, for a slide", options.figure);
    command.add_flag("--handout", "Lay a lesson or a lecture out on pages of A4", options.handout);
    command.add_flag("--worksheet", "Likewise only its questions, and then their answer key", options.worksheet);
    command.add("--speed", "N", "Steps a second in a GIF (default 1)",
                [&request](const std::string& text) { request.speed = speed_value(text); });
    command.add_place_options();
    command.add_run_options();
    command.run = [&options](const Request& given) { return run_export_command(given, options); };
}

}  // namespace warpchalk::cli
