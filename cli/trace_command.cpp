#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/target.hpp"
#include "sim/report/exit_status.hpp"
#include "sim/report/text_report.hpp"
#include "sim/report/trace_text.hpp"

namespace warpchalk::cli {

int run_trace_command(const Request& request) {
    Target target(request, {.build = Build::as_written, .schedule = Schedule::in_order});
    std::shared_ptr<const Recording> recording = target.recording();
    WatchedRun watched(request, WatchedRun::KernelOutput::dropped);
    Replay replay(std::move(recording), watched.control());
    watched.end();

    const Report& report = replay.report();
    save_json_report(request, report);
    write_trace(replay, request.trace, Palette::for_descriptor(STDOUT_FILENO), print_output);
    const int status = exit_status(report);
    if (status != exit_clean) {
        const Palette palette = Palette::for_descriptor(STDERR_FILENO);
        print_message('\n' + findings_text(report, palette) + verdict_text(report, palette));
    }
    return status;
}

}  // namespace warpchalk::cli
