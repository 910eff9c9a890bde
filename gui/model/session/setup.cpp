#include "gui/model/session/setup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/session/host_stepping.hpp"
#include "gui/model/session/marked_run.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/scheduler_stepping.hpp"
#include "gui/model/session/side_by_side.hpp"
#include "scenarios/scenario/guess.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {
namespace {

// The same warp at the same line if it still gets there, and otherwise the step with the same number, or the last for
// the last.
Position same_place(const Session& session, Replay& fresh) {
    Replay& old = session.run->replay;
    const Moment& moment = session.moment;
    // A kernel that did nothing has no place to keep, and its author wants to see what it does now.
    if (!moment.step)
        return old.count(session.unit) == 0 ? fresh.position_of(session.unit, fresh.count(session.unit)) : 0;
    if (moment.position == old.end()) return fresh.end();
    if (const auto twin = fresh.find(moment.step->name)) {
        fresh.seek(*twin);
        const Step* step = fresh.step();
        if (step != nullptr && *step->where == *moment.step->where && step->kind == moment.step->kind) return *twin;
    }
    const u64 number = old.number_at(session.unit, moment.position);
    const u64 last = fresh.count(session.unit);
    return fresh.position_of(session.unit, number == old.count(session.unit) ? last : std::min(number, last));
}

void show_finding_here(Session& session) {
    if (!session.moment.step) return;
    const std::vector<Finding>& findings = session.run->report().findings;
    const auto found = std::ranges::find(findings, std::optional(session.moment.step->name), &Finding::step);
    if (found != findings.end()) GoToFinding{static_cast<std::size_t>(found - findings.begin())}(session);
}

// From 1. A step within it is kept.
void open_launch(Session& session, u32 number) {
    const std::size_t launches = session.run->replay.launches().size();
    if (number > launches)
        throw InputError(fmt::format("There is no launch {}: the run makes {}.", number, counted(launches, "launch")));
    if (session.moment.launch->index != number - 1) GoToLaunch{number - 1}(session);
}

}  // namespace

std::shared_ptr<Run> run_target(const Platform& platform, Target& target, const KnobValues& knobs, Settings settings) {
    std::shared_ptr<const Recording> recording;
    try {
        recording = platform.toolchain.record(target, knobs, std::move(settings));
    } catch (const InputError&) {
        target.check_cancelled();  // A compiler that is stopped fails.
        throw;
    }
    target.announce("Simulating");
    const RunControl control = control_as_marked(platform.library, target, recording->settings);
    auto run = std::make_shared<Run>(std::move(recording), control);
    target.check_cancelled();
    if (const Scenario* scenario = target.scenario.get(); scenario != nullptr && scenario->guess)
        run->replay.amend_report([&](Report& report) { scenario->guess->qualify(*scenario, knobs, report); });
    return run;
}

std::size_t page_nearest(const Scenario& scenario, const Setup& wanted) {
    const auto likeness = [&](const Page& page) {
        const Setup& setup = page.setup;
        const bool asked = page.prediction && page.prediction->setup.knobs == wanted.knobs;
        return std::tuple(!page.is_check, setup.knobs == wanted.knobs, asked && setup.knobs != wanted.knobs,
                          setup.view == wanted.view, setup.step == wanted.step);
    };
    return static_cast<std::size_t>(std::ranges::max_element(scenario.pages, {}, likeness) - scenario.pages.begin());
}

void run_again(Session& session) {
    std::shared_ptr<Run> run = run_target(*session.platform, session.target, session.knobs, session.settings);
    const Position position = same_place(session, run->replay);
    session.set_run(std::move(run));
    session.beside.anchor.reset();
    move_to(session, position);
}

namespace {

void tell_of_missing_step(Session& session, const Setup& setup, Position opening, std::string_view run) {
    if (setup.step != Setup::measured_step || opening != 0) return;
    const std::string& measure = setup.step_measure.text;
    session.notice =
        fmt::format("{} has no step {}, so it opens at the start.", run, measure.substr(0, measure.rfind('.')));
}

}  // namespace

void enter_setup(Session& session, const Setup& setup) {
    session.knobs = setup.knobs;
    session.settings = session.target.settings.over(setup.settings);
    std::shared_ptr<Run> run = run_target(*session.platform, session.target, session.knobs, session.settings);
    show_beside(session, setup.beside.get());
    session.set_run(std::move(run));
    session.view = session.opened_in = setup.view;
    session.show = setup.show;
    session.unit = setup.unit;
    session.followed = setup.thread;
    session.only_followed = false;
    session.playback.playing = false;
    const Position opening = opening_position(session.target.scenario.get(), setup, session.run->replay);
    move_to(session, opening);
    if (setup.step == Setup::measured_step && setup.step_measure.text.starts_with("findings"))
        show_finding_here(session);
    const bool steps_cycles = steps_scheduler(session) && setup.step != Setup::measured_step;
    if (steps_cycles) move_to(session, 0);
    if (const std::optional<u32> launch = show_options(setup.show).launch) open_launch(session, *launch);
    session.show.erase("launch");  // The next move would make it untrue.
    session.scheduler = {.wanted_step = steps_cycles ? setup.step : 0};
    open_host_step(session, setup);
    session.opened_at = session.moment.position;
    session.beside.anchor = session.moment.position;
    if (setup.beside)
        tell_of_missing_step(session, *setup.beside, session.beside.opening.value_or(0), "The second run");
    tell_of_missing_step(session, setup, opening, "This run");
}

void SetKnob::operator()(Session& session) const {
    if (!session.target.scenario) return;
    const std::array assignment{name + "=" + text};
    session.knobs[name] = knob_values(session.target.scenario->knobs, assignment).at(name);
    run_again(session);
}

void ChangeSettings::operator()(Session& session) const {
    session.settings = change.over(session.settings);
    run_again(session);
}

void TurnPage::operator()(Session& session) const {
    const std::size_t page = session.page + static_cast<std::size_t>(by);
    if (!session.target.scenario || page >= session.target.scenario->pages.size()) return;
    session.page = page;
    session.reveal.reset();
    enter_setup(session, session.current_page()->setup);
}

void RevealAnswer::operator()(Session& session) const {
    const Page* page = session.current_page();
    if (page == nullptr || !page->prediction) return;
    // The answer is that of the run which is about to be shown, on the machine that the user asked for.
    Prediction prediction = *page->prediction;
    prediction.setup.settings = session.target.settings.over(prediction.setup.settings);
    const Answer answer =
        session.platform->toolchain.work_out(*session.target.scenario, prediction, session.target.control);
    const Verdict verdict = mark(prediction, answer, guess);
    if (verdict == Verdict::unreadable && !guess.empty()) {
        session.notice = prediction.kind == Prediction::Kind::array ? "Type the numbers with spaces between them."
                                                                    : "Type a number, or nothing to see the answer.";
        return;
    }
    enter_setup(session, prediction.setup);
    session.reveal = Reveal{answer, guess, verdict};
    if (answer.position && !prediction.names_step) {
        session.notice.clear();  // Of the page's own step, which is not the one that is shown.
        move_to(session, *answer.position);
    }
    session.beside.anchor = session.moment.position;
}

void OpenTarget::operator()(Session& session) const {
    Target watched = target;
    watched.inherit_limits(session.target);
    Session fresh = open_session(watched, place, *session.platform);
    fresh.look = session.look;
    fresh.playback.speed = session.playback.speed;
    fresh.window = session.window;
    session = std::move(fresh);
}

}  // namespace warpchalk::gui
