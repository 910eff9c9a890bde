#include <fmt/format.h>
#include <unistd.h>

#include "cli/beside.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/exercises.hpp"
#include "cli/reference_check.hpp"
#include "cli/replay_command.hpp"
#include "cli/sarif_file.hpp"
#include "cli/target.hpp"
#include "scenarios/grading/exercise/exercise.hpp"
#include "scenarios/scenario/gpu/sweep.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/model/exit_status.hpp"
#include "sim/replay/witness.hpp"
#include "sim/report/contest.hpp"
#include "sim/report/json_report.hpp"
#include "sim/report/narrowing.hpp"
#include "sim/report/text_report.hpp"

namespace warpchalk::cli {
namespace {

// Asked of the report and not of the target, so that a scenario and its recording read the same.
bool is_scenario_run(const Report& report) {
    return !report.sources.empty() && has_extension(report.sources.back().name, ".toml");
}

void add_reruns(const Request& request, const Recording& recording, Report& report) {
    const WatchedRun watched(request, WatchedRun::KernelOutput::dropped);
    if (request.witness) {
        const auto command = [&](const Settings& settings, const std::string& element) {
            return replay_command(request, settings, element);
        };
        find_witnesses(recording, watched.control(), command, report);
    }
    if (request.watched.empty()) return;
    for (std::string& sentence : watch_elements(recording, watched.control(), request.watched))
        report.remarks.push_back(std::move(sentence));
}

Settings check_defaults() {
    return {.build = Build::optimised, .schedule = Schedule::in_order};
}

// Runs it, and prints its report.
Report checked(const Request& request, Target& target) {
    // Nothing here uses them, but a teacher expects `check` to find every mistake in the file.
    if (target.scenario()) read_sweeps(*target.scenario());
    Report report = target.run();
    if (target.recorded() != nullptr && !report.interrupted) add_reruns(request, *target.recorded(), report);
    if (target.scenario() && is_exercise_folder(target.scenario()->folder))
        report.remarks.emplace_back(
            "This is one run, and its output was not marked. For marks, leave out the options.");
    narrow_to_kernels(report, request.kernels);
    print_message(text_report(report, {Palette::for_descriptor(STDERR_FILENO), is_scenario_run(report)}));
    return report;
}

int check_beside(const Request& request, Target& target) {
    const Rival rival = rival_of(request, target);
    Target other(rival.request, check_defaults());
    const Palette palette = Palette::for_descriptor(STDERR_FILENO);
    const auto heading = [&](std::size_t side) {
        return palette.paint(Ink::strong, fmt::format("=== {} ===", printable(rival.titles[side]))) + '\n';
    };
    const SharedInput input;
    print_message(heading(0));
    const Report first = checked(request, target);
    // Saved now, since the second may not even compile.
    if (request.json != standard_output_path) save_json_report(request, first);
    save_sarif_report(request, first);
    target.save_recording();
    if (first.interrupted) return exit_status(first);
    print_message('\n' + heading(1));
    if (!input.rewind() && other.reads_input())
        print_message(
            "warpchalk: standard input is a pipe, so this run gets only what the first left. To give both the "
            "same, use < FILE.\n");
    const Report second = checked(rival.request, other);
    const Contest contest = hold_contest({rival.titles[0], first}, {rival.titles[1], second});
    print_message('\n' + contest_text(contest, palette));
    if (!request.json.empty()) save_file(request.json, json_report(first, second, contest));
    const int status = std::max(exit_status(first), exit_status(second));
    return status == exit_clean && !contest.is_decided ? exit_unsupported : status;
}

}  // namespace

int run_check_command(const Request& request) {
    if (asks_for_marks(request)) return check_exercise(request);
    if (request.hints) throw InputError("--hints is for marking an exercise, as in `warpchalk check add-ten --hints`");
    if (request.witness && request.settings.checks == Checks::bounds)
        throw InputError("--witness cannot be used with --checks bounds, which looks for no races");
    Target target(request, check_defaults());
    if (!request.beside.empty() && request.compares())
        throw InputError("--beside compares two runs' times, and --reference their results. Give one at a time.");
    if (!request.beside.empty()) return check_beside(request, target);
    const std::optional<ReferenceCheck> against =
        request.compares() ? std::optional<ReferenceCheck>(std::in_place, request, target, check_defaults())
                           : std::nullopt;
    const Report report = checked(request, target);
    // If nothing can be compared, a file still gets the report.
    if (!against || request.json != standard_output_path) save_json_report(request, report);
    save_sarif_report(request, report);
    target.save_recording();
    return against ? against->finish(report) : exit_status(report);
}

void declare_check(Command& command) {
    Request& request = command.request;
    command.summary = "Run it; report bugs, its estimated time and what wastes it";
    command.examples =
        "  warpchalk check homework.cu -- 1000 < input.txt\n"
        "  warpchalk check threads --set bounds_check=false\n"
        "  warpchalk check add-ten solution.cu\n"
        "  warpchalk check naive.cu --beside tiled.cu\n"
        "  warpchalk check attention.cu --reference host\n"
        "  warpchalk check main.cu kernels.cu --json report.json --record run.chalk";
    command.add_target();
    command.add_output("--json", "Also write the report as JSON; - is standard output", request.json);
    command.add_output("--sarif", "Also write the findings as SARIF, for code scanning and editors", request.sarif);
    command.add_list("--kernel", "NAME", "Report only on this kernel, and on the host's code", request.kernels);
    command.add_flag("--witness", "For each race, look for two schedules that give different results", request.witness);
    command.add_list("--watch", "ELEMENT", "Print an element, such as 'out[3]', after each launch that changes it",
                     request.watched);
    command.add_list("--beside", "FILE|KNOB=VALUE",
                     "Also run this file, or with this knob changed, and say which is faster", request.beside);
    command.add_reference_options();
    command.add_flag("--hints", "Show an exercise's hints", request.hints);
    command.add_run_options();
    command.run = run_check_command;
}

}  // namespace warpchalk::cli
