#include "cli/window.hpp"

#include "sim/base/error.hpp"

#if WARPCHALK_GUI

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.hpp"
#include "cli/reference_check.hpp"
#include "cli/target.hpp"
#include "gui/desktop/failures_page.hpp"
#include "gui/desktop/offscreen.hpp"
#include "gui/desktop/platform.hpp"
#include "gui/desktop/window.hpp"
#include "gui/model/course/course_model.hpp"
#include "gui/model/debugging/differences.hpp"
#include "gui/model/files/lecture_commands.hpp"
#include "gui/model/files/slides.hpp"
#include "scenarios/course/catalogue.hpp"
#include "sim/base/nearest.hpp"

namespace warpchalk::cli {
namespace {

struct Opening {
    gui::Target target;
    gui::Place place;
    gui::Command first;  // For once the target is open; may be empty.
    bool is_lecture = false;
};

gui::Place look_place(const Request& request) {
    gui::Place place{.present = request.present};
    if (!request.theme) return place;
    if (std::ranges::count(theme_names, *request.theme) == 0) {
        const std::vector<std::string> names(theme_names.begin(), theme_names.end());
        throw InputError(fmt::format("there is no theme '{}'. {}", *request.theme, suggestion(*request.theme, names)));
    }
    place.light = request.theme == "light";
    return place;
}

void set_limits(gui::Target& target, const Request& request) {
    target.timeout_seconds = request.timeout_seconds;
    target.control = run_limits(request);
    target.control.timeout_seconds = target.launch_timeout();
}

gui::Target window_target(const Request& request) {
    Target named(request, {.build = Build::as_written, .schedule = Schedule::round_robin});
    const CompileOptions compile = named.scenario() ? named.scenario_compile_options() : request.compile;
    // A guess has been made already, and with what --set told it.
    gui::Target target = named.scenario() && named.scenario()->guess
                             ? gui::Target{.scenario = named.scenario(),
                                           .compile = compile,
                                           .program = WholeProgram{.files = request.target},
                                           .words = request.target}
                             : gui::load_target(request.target, request.program_arguments, compile);
    if (target.program) {
        target.program->no_device = request.no_device;
        target.program->real_clock = request.real_clock;
        target.program->trust = Trust::typed;
    }
    if (named.scenario()) target.knobs = named.chosen_knobs();
    if (!request.record.empty()) {
        const std::shared_ptr<const Recording> recording = named.recording();
        if (!target.scenario && target.program) target.recording = recording;
    }
    target.settings = request.settings;
    set_limits(target, request);
    return target;
}

std::pair<std::string, std::string> split_assignment(const std::string& text, std::string_view expected) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) throw InputError(fmt::format("expected {}, not '{}'", expected, text));
    return {text.substr(0, equals), text.substr(equals + 1)};
}

u64 number_within(u64 step, u64 first, u64 last) {
    return step == start_step ? first : step == end_step ? last : step;
}

void set_beside(Opening& opening, const std::string& text, std::string_view option) {
    if (!opening.target.scenario)
        throw InputError(fmt::format("{} needs knobs, which only lessons and scenarios have", option));
    const auto [name, value] = split_assignment(text, "KNOB=VALUE after --beside");
    opening.place.beside[name] = parse_knob_value(knob_named(opening.target.scenario->knobs, name), value);
}

// With `--view origin`, it goes on to the first difference.
gui::Command comparing(const Request& request, Opening& opening) {
    gui::Place& place = opening.place;
    if (!place.view) place.view = gui::difference_view_name;
    if (!request.array.empty()) place.show["array"] = request.array;
    if (!request.tolerance.empty()) place.show["tolerance"] = request.tolerance;
    const ReferenceKind kind = kind_of_reference(request.reference);
    if (kind == ReferenceKind::target)
        throw InputError(fmt::format("only `check` compares with another program, such as {}", request.reference));
    if (kind == ReferenceKind::host_array) place.show["reference"] = request.reference;
    if (kind == ReferenceKind::knob) {
        set_beside(opening, request.reference, "--reference KNOB=VALUE");
        place.show["reference"] = gui::other_run_name;
    }
    return [file = kind == ReferenceKind::file ? request.reference : "", view = *place.view](gui::Session& session) {
        if (!file.empty()) gui::CompareWithFile{file}(session);
        session.view = view;
        if (const gui::Differences& found = gui::differences(session); found.comparisons.empty())
            throw InputError(found.reason);
        if (view == "origin") gui::ExplainDifference{}(session);
    };
}

Opening target_opening(const Request& request) {
    Opening opening{window_target(request), look_place(request)};
    gui::Place& place = opening.place;
    place.page = request.page;
    place.view = request.view;
    if (request.step) place.step = number_within(*request.step, 0, gui::Place::last_step);
    place.finding = request.finding;
    if (request.block || request.thread) place.thread = ThreadId{request.block.value_or(0), request.thread.value_or(0)};
    place.counts_through_grid = !request.block;
    for (const std::string& text : request.shown) {
        const auto [key, value] = split_assignment(text, "KEY=VALUE after --show");
        place.show[key] = value;
    }
    for (const std::string& text : request.beside) set_beside(opening, text, "--beside");
    if (request.compares()) opening.first = comparing(request, opening);
    if (!request.unit) return opening;
    // A Place counts accesses.
    if (place.step) place.step = 0;
    opening.first = [unit = *request.unit, step = request.step, earlier = opening.first](gui::Session& session) {
        if (earlier) earlier(session);
        session.unit = unit;
        if (!step) return;
        const u64 number = number_within(*step, 0, gui::all_slides(session, gui::SlideKind::steps).last);
        gui::check_slides(session, {.first = number, .last = number});
        gui::go_to_step(session, number);
    };
    return opening;
}

Opening lecture_opening(const Request& request) {
    if (request.target.size() > 1 || !request.program_arguments.empty() || !request.assignments.empty() ||
        request.page || request.view || request.finding || request.block || request.thread || request.unit ||
        !request.shown.empty() || !request.beside.empty() || !request.record.empty() || request.no_device ||
        request.real_clock || request.compile != CompileOptions{} || request.settings.any() || request.compares()) {
        throw InputError("a lecture's bookmarks say what to run and show. Choose one with --step, or edit the file.");
    }
    const std::string& path = request.target.front();
    const Lecture lecture = gui::load_lecture(gui::desktop_platform().files, path);
    const u64 number = number_within(request.step.value_or(1), 1, lecture.bookmarks.size());
    if (request.step && (number == 0 || number > lecture.bookmarks.size())) {
        throw InputError(fmt::format("there is no bookmark {}: {} has {}, counted from 1", number, path,
                                     counted(lecture.bookmarks.size(), "bookmark")));
    }
    // A session is never without a run. This one costs little, and cannot fail as a bookmark can.
    Opening opening{gui::load_target({lessons().front().name}), look_place(request), gui::OpenLecture{path, number - 1},
                    true};
    set_limits(opening.target, request);
    return opening;
}

Opening opening_of(const Request& request) {
    const bool names_lecture = !request.target.empty() && is_lecture(request.target.front());
    return names_lecture ? lecture_opening(request) : target_opening(request);
}

gui::ExportOrder export_order(const Request& request, std::string_view extension, const ExportOptions& options) {
    using Format = gui::ExportFormat;
    using Layout = gui::ExportLayout;
    constexpr std::array formats{Format::png, Format::svg, Format::pdf, Format::gif, Format::html};
    gui::ExportOrder order{.format = formats.at(static_cast<std::size_t>(
                               std::ranges::find(picture_extensions, extension) - picture_extensions.begin())),
                           .path = request.output,
                           .layout = options.figure      ? Layout::figure
                                     : options.handout   ? Layout::handout
                                     : options.worksheet ? Layout::worksheet
                                                         : Layout::window,
                           .speed = request.speed.value_or(1)};
    if (request.picture_size) order.size = {request.picture_size->x, request.picture_size->y};
    return order;
}

// A PDF is of one step, as a picture is, unless more are asked for; but of a whole lecture unless one bookmark is.
std::optional<gui::SlideRange> exported_range(const gui::Session& session, const Request& request,
                                              const gui::ExportOrder& order, gui::SlideKind kind) {
    using Format = gui::ExportFormat;
    const bool on_paper = order.layout == gui::ExportLayout::handout || order.layout == gui::ExportLayout::worksheet;
    const bool names_one =
        !request.first_step && !request.last_step && (kind == gui::SlideKind::steps || request.step) && !on_paper;
    if (order.format == Format::png || order.format == Format::svg || (order.format == Format::pdf && names_one))
        return std::nullopt;
    const gui::SlideRange all = gui::all_slides(session, kind);
    const u64 first =
        number_within(request.first_step.value_or(request.step.value_or(start_step)), all.first, all.last);
    gui::SlideRange range = gui::usual_range(session, order.format, kind, first);
    range.last = number_within(request.last_step.value_or(range.last), all.first, all.last);
    return range;
}

}  // namespace

std::string window_obstacle() {
    return gui::display_exists() ? "" : "there is no display";
}

grading::StepsPainter steps_painter() {
    return gui::failures_page;
}

void show_window(const Request& request, bool offer_course) {
    // Before a program is run for nothing.
    if (!gui::display_exists()) {
        throw InputError("there is no display for the window. `check`, `trace` and `export` need none.");
    }
    const Opening opening = opening_of(request);
    gui::open_window(opening.target, opening.place, [first = opening.first, offer_course](gui::Session& session) {
        if (first) first(session);
        gui::KeepProgress{offer_course}(session);
    });
}

void save_pictures(const Request& request, std::string_view extension, const ExportOptions& options) {
    const Opening opening = opening_of(request);
    if (opening.is_lecture && options.pages)
        throw InputError("--pages is for a lesson, and a lecture has bookmarks instead");
    gui::Session session = gui::open_session(opening.target, opening.place);
    if (opening.first) opening.first(session);
    if (opening.is_lecture) gui::check_slides(session, {gui::SlideKind::bookmarks, 1, 1});
    if (opening.is_lecture && !session.failure.empty()) throw InputError(session.failure);
    const std::string& unsupported = session.run->report().unsupported;
    if (!unsupported.empty() && session.run->replay.end() == 0) throw Unsupported(unsupported);

    using Kind = gui::SlideKind;
    const bool all_pages = options.pages || options.handout || options.worksheet;
    const Kind kind = opening.is_lecture ? Kind::bookmarks : all_pages ? Kind::pages : Kind::steps;
    const u64 last = gui::all_slides(session, kind).last;
    if (kind == Kind::pages && last == 0 && !options.pages)
        throw InputError(fmt::format("a handout or a worksheet is of a lesson or a lecture, and {} has no pages",
                                     request.target.front()));
    gui::ExportOrder order = export_order(request, extension, options);
    order.range = exported_range(session, request, order, kind);
    gui::export_session(session, order);
    if (order.range && !request.last_step && order.range->last < last) {
        print_message(fmt::format("{} has steps {} to {}, of {}. Choose others with --from and --to.\n", request.output,
                                  order.range->first, order.range->last, with_commas(last)));
    }
}

std::string describe_pictures() {
    gui::Painter({640, 360}).render(*gui::prepare_scene(gui::open_session(gui::load_target({lessons().front().name}))));
    return "the fonts were found, and a lesson was drawn";
}

std::string describe_opengl() {
    return gui::opengl_renderer();
}

}  // namespace warpchalk::cli

#else

namespace warpchalk::cli {

std::string window_obstacle() {
    return "this warpchalk was built with WARPCHALK_GUI=OFF";
}

grading::StepsPainter steps_painter() {
    return {};
}

void show_window(const Request&, bool) {
    throw Unsupported(window_obstacle() + ", so it has no window. `check` and `trace` work.");
}

void save_pictures(const Request&, std::string_view, const ExportOptions&) {
    throw Unsupported(window_obstacle() + ", so it draws no pictures. `check`, `trace` and `export` to a .cu work.");
}

std::string describe_pictures() {
    throw Unsupported(window_obstacle());
}

std::string describe_opengl() {
    throw Unsupported(window_obstacle());
}

}  // namespace warpchalk::cli

#endif
