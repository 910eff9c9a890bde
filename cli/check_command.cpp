#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/target.hpp"
#include "sim/report/exit_status.hpp"
#include "sim/report/text_report.hpp"

namespace warpchalk::cli {
namespace {

// Asked of the report and not of the target, so that a scenario and its recording read the same.
bool is_scenario_run(const Report& report) {
    return !report.sources.empty() && report.sources.back().name.ends_with(".toml");
}

}  // namespace

int run_check_command(const Request& request) {
    Target target(request, {.build = Build::optimised, .schedule = Schedule::in_order});
    const Report report = target.run();
    print_message(text_report(report, {Palette::for_descriptor(STDERR_FILENO), is_scenario_run(report)}));
    save_json_report(request, report);
    target.save_recording();
    return exit_status(report);
}

}  // namespace warpchalk::cli
