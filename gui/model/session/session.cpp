#include "gui/model/session/session.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/session/marked_run.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/own_steps.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/session/side_by_side.hpp"
#include "scenarios/scenario/show_options.hpp"
#include "sim/base/error.hpp"
#include "sim/base/nearest.hpp"
#include "sim/ptx/file_paths.hpp"

namespace warpchalk::gui {
namespace {

Setup opening_setup(Session& session, const Place& place) {
    const Target& target = session.target;
    const std::size_t pages = target.scenario ? target.scenario->pages.size() : 0;
    if (place.page && (*place.page == 0 || *place.page > pages)) {
        throw InputError(
            fmt::format("There is no page {}: {} has {}.", *place.page, session.name(), counted(pages, "page")));
    }
    if (!target.scenario) {
        const Settings for_programs{.build = Build::as_written, .schedule = Schedule::round_robin};
        return {.settings = target.recording ? target.recording->settings : for_programs,
                .view = place.view.value_or("threads"),
                .step = static_cast<s64>(place.step.value_or(0))};
    }

    const Scenario& scenario = *target.scenario;
    const bool from_page = pages > 0 && (place.page || !(place.view || place.step || !target.knobs.empty()));
    session.page = place.page.value_or(1) - 1;
    Setup setup = from_page ? scenario.pages[session.page].setup : default_page_setup(scenario);
    for (const auto& [name, value] : target.knobs) setup.knobs[name] = value;
    setup.view = place.view.value_or(setup.view);
    if (place.step) setup.step = static_cast<s64>(*place.step);
    if (!from_page && pages > 0) session.page = page_nearest(scenario, setup);
    return setup;
}

void check_place(const Session& session, const Place& place) {
    if (place.step && place.step != Place::last_step) {
        const OwnSteps* own = own_steps(session);
        const u64 steps = own != nullptr ? own->count(session) : session.run->replay.count(Unit::access);
        if (*place.step > steps)
            throw InputError(fmt::format("There is no step {}: the run makes {}.", *place.step,
                                         counted(steps, own != nullptr ? own->noun : "access")));
    }
    const std::size_t findings = session.run->report().findings.size();
    if (place.finding && (*place.finding == 0 || *place.finding > findings))
        throw InputError(
            fmt::format("There is no finding {}: the run has {}.", *place.finding, counted(findings, "finding")));
    const Launch* launch = session.moment.launch;
    if (!place.thread || (launch != nullptr && has_thread(*launch, *place.thread))) return;
    throw InputError(fmt::format("There is no thread {} in block {}: {}.", place.thread->thread, place.thread->block,
                                 launch == nullptr
                                     ? "no kernel ran"
                                     : fmt::format("the launch has {} of {}", counted(launch->grid.count(), "block"),
                                                   counted(launch->block.count(), "thread"))));
}

}  // namespace

void Target::inherit_limits(const Target& earlier) {
    control = earlier.control;
    timeout_seconds = earlier.timeout_seconds;
    control.timeout_seconds = launch_timeout();
    on_activity = earlier.on_activity;
}

void Target::announce(const std::string& activity) const {
    check_cancelled();
    if (on_activity) on_activity(activity);
}

void Target::check_cancelled() const {
    if (control.interrupt != nullptr && *control.interrupt) throw Cancelled();
}

float Playback::travel() const {
    const double seconds = playing ? std::min(0.5, 0.7 / speed) : 0.5;
    return static_cast<float>(std::min(1.0, since_step / seconds));
}

void Session::set_run(std::shared_ptr<Run> fresh) {
    moment = {};
    run = std::move(fresh);
    failure.clear();
    finding.reset();
    presenting = {};
    held_value.trail.clear();
    witnesses.found.reset();
}

bool Session::guess_open() const {
    return guess.topic && guess.before == moment.step_name() && own_steps(*this) == nullptr;
}

const Page* Session::current_page() const {
    return target.scenario && page < target.scenario->pages.size() ? &target.scenario->pages[page] : nullptr;
}

bool Session::question_open() const {
    return current_page() != nullptr && current_page()->prediction && !reveal;
}

bool Session::withholding() const {
    return guess_open() || (question_open() && moment.launch != nullptr && moment.position == 0);
}

bool Session::withholding_findings() const {
    if (withholding()) return true;
    // Whoever set the knobs for themselves has asked to see that run.
    const Page* asking = question_open() ? current_page() : nullptr;
    return asking != nullptr && asking->setup.knobs == knobs && asking->prediction->setup.knobs == knobs &&
           moment.position <= opened_at && opened_at != 0 && !finding;
}

std::string Session::name() const {
    if (target.scenario) return target.scenario->name;
    return std::string(ptx::portable_path(target.program ? target.program->title() : target.recording->title));
}

Session open_session(const Target& target, Place place, const Platform& platform) {
    if (place.view && std::ranges::count(view_names, *place.view) == 0)
        throw InputError(fmt::format("There is no view '{}'. {}", *place.view, suggestion(*place.view, view_names)));
    Session session{.platform = &platform,
                    .target = target,
                    .look = {.present = place.present, .light = place.light.value_or(false)}};
    Setup setup = opening_setup(session, place);
    if (place.step) setup.unit = Unit::access;
    if (place.thread) setup.thread = place.thread;
    for (const auto& [key, value] : place.show) setup.show[key] = value;
    if (!place.beside.empty()) setup.beside = setup_with_knobs(session, setup, place.beside);
    check_show(setup.show);
    enter_setup(session, setup);
    if (const Launch* launch = session.moment.launch; launch != nullptr && place.thread && place.counts_through_grid) {
        const u64 size = launch->block.count();
        place.thread = ThreadId{place.thread->thread / size, static_cast<u32>(place.thread->thread % size)};
        Follow{place.thread}(session);
    }
    check_place(session, place);
    if (place.finding) GoToFinding{*place.finding - 1}(session);
    open_at_failure(session, place);
    session.playback = {};
    return session;
}

void apply(Session& session, const Command& command) {
    session.notice.clear();
    try {
        command(session);
    } catch (const std::bad_alloc&) {
        session.failure = "This run needs more memory than the computer has.";
    } catch (const std::runtime_error& error) {
        session.failure = error.what();
    }
}

}  // namespace warpchalk::gui
