#include <unistd.h>

#include <csignal>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/option_values.hpp"
#include "cli/target.hpp"
#include "scenarios/grading/exercise/failure_place.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/model/exit_status.hpp"
#include "sim/report/text_report.hpp"
#include "sim/trace/trace_text.hpp"

namespace warpchalk::cli {

int run_trace_command(const Request& request) {
    Target target(request, {.build = Build::as_written, .schedule = Schedule::in_order});
    std::shared_ptr<const Recording> recording = target.recording();
    WatchedRun watched(request, WatchedRun::KernelOutput::dropped);
    Replay replay(std::move(recording), grading::as_it_was_marked(watched.control(), target.optional_chunks()));
    watched.end();
    replay.amend_report([&](Report& found) { target.qualify(found); });
    if (target.scenario() && target.scenario()->guess) target.save_recording();  // Again, with its caveats.

    const Report& report = replay.report();
    save_json_report(request, report);
    // Every file is saved, and a trace is far too long to work out for nobody.
    std::signal(SIGPIPE, SIG_DFL);
    write_trace(replay, request.trace, Palette::for_descriptor(STDOUT_FILENO), print_output);
    const int status = exit_status(report);
    if (status != exit_clean) {
        const Palette palette = Palette::for_descriptor(STDERR_FILENO);
        print_message('\n' + findings_text(report, palette) + verdict_text(report, palette));
    } else if (target.scenario() && target.scenario()->guess) {
        for (const std::string& remark : report.remarks) print_message(wrapped("", remark));
    }
    return status;
}

void declare_trace(Command& command) {
    command.summary = "Print the steps of chosen threads or warps";
    command.examples =
        "  warpchalk trace threads --thread 17\n"
        "  warpchalk trace coalescing --block 1 --warp 0 --by access";
    command.add_target();
    TraceSelection& trace = command.request.trace;
    const auto choosing = [](std::vector<IndexChoice>& choices) {
        return [&choices](const std::string& text) { choices.push_back(index_value(text)); };
    };
    command.add("--thread", "WHICH", "5, 16-23 or 2,1: of each --block, or else of the whole grid",
                choosing(trace.threads));
    command.add("--warp", "WHICH", "Warps, counted within each block", choosing(trace.warps));
    command.add("--block", "WHICH", "Blocks", choosing(trace.blocks));
    command.add("--launch", "WHICH", "Launches, counted from 1",
                [&trace](const std::string& text) { trace.launches.push_back(launches_value(text)); });
    command.add("--by", "UNIT", "What a step is: access, line (the default) or instruction",
                [&trace](const std::string& text) { trace.unit = unit_value(text); });
    command.add("--from", "STEP", "Start at this step",
                [&trace](const std::string& text) { trace.first_step = whole_number_value(text); });
    command.add("--limit", "N", "Print at most N steps (default 100); 0 for all",
                [&trace](const std::string& text) { trace.most_steps = whole_number_value(text); });
    command.add_output("--json", "Also write the report of `check` as JSON", command.request.json);
    command.add_run_options();
    command.run = run_trace_command;
}

}  // namespace warpchalk::cli
