#include "cli/window.hpp"

#include "sim/base/error.hpp"

#if WARPCHALK_GUI

#include "cli/console.hpp"
#include "cli/target.hpp"
#include "gui/app.hpp"

namespace warpchalk::cli {
namespace {

// A knob reruns the kernel while the user waits.
constexpr double scenario_window_timeout_seconds = 10;

gui::Target window_target(const Request& request) {
    Target target(request, {.build = Build::as_written, .schedule = Schedule::round_robin});
    if (!target.scenario())
        return {.recording = target.recording(), .control = run_limits(request), .gpu_results = target.gpu_results()};
    if (!request.record.empty()) target.recording();
    return {.scenario = target.scenario(),
            .knobs = target.chosen_knobs(),
            .settings = request.settings,
            .compile = target.scenario_compile_options(),
            .control = run_limits(request, scenario_window_timeout_seconds)};
}

gui::Place window_place(const Request& request) {
    gui::Place place{.page = request.page, .view = request.view, .step = request.step, .finding = request.finding};
    if (request.block || request.thread) place.thread = ThreadId{request.block.value_or(0), request.thread.value_or(0)};
    return place;
}

}  // namespace

std::string window_obstacle() {
    return gui::display_exists() ? "" : "there is no display";
}

void show_window(const Request& request) {
    // Before a program is run for nothing.
    if (!gui::display_exists()) {
        throw InputError("there is no display for the window. `check`, `trace` and `export` need none.");
    }
    gui::open_window(window_target(request), window_place(request));
}

void save_picture(const Request& request) {
    const std::optional<Dim3>& size = request.picture_size;
    gui::export_png(window_target(request), window_place(request), request.output,
                    size ? gui::PictureSize{size->x, size->y} : gui::PictureSize{});
}

}  // namespace warpchalk::cli

#else

namespace warpchalk::cli {

std::string window_obstacle() {
    return "this warpchalk was built with WARPCHALK_GUI=OFF";
}

void show_window(const Request&) {
    throw Unsupported(window_obstacle() + ", so it has no window. `check` and `trace` work.");
}

void save_picture(const Request&) {
    throw Unsupported(window_obstacle() + ", so it draws no pictures. `check` and `trace` work.");
}

}  // namespace warpchalk::cli

#endif
