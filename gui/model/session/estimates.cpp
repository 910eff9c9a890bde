#include "gui/model/session/estimates.hpp"

#include <algorithm>

#include "scenarios/scenario/estimate_measures.hpp"
#include "scenarios/scenario/timed_knobs.hpp"
#include "sim/base/error.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk::gui {
namespace {

Estimator& estimator_of(const Session& session) {
    return session.window.estimator ? *session.window.estimator : session.run->cache<Estimator>();
}

// Throws InputError for a wrong option `timed`.
EstimateOrder order_for(const Session& session) {
    const Target& target = session.target;
    const Settings& settings = session.settings;
    EstimateOrder order{.key = {.machine = settings.machine, .with_samples = true},
                        .platform = session.platform,
                        .target = target,
                        .settings = for_estimates(settings),
                        .run = session.run};
    if (const Scenario* scenario = target.scenario.get()) {
        order.key.source = target.scenario;
        order.key.knobs = completed(scenario->knobs, timed_knobs(*scenario, session.knobs, session.show));
        order.is_large = !show_options(session.show).timed.empty();
        if (order.is_large) {
            order.target.control.timeout_seconds = target.timeout_seconds.value_or(default_timeout_seconds);
            order.key.with_samples = session.view == "scheduler";
        }
        // A site has recorded its programs under the page's schedule.
        if (scenario->program) order.settings.schedule = settings.schedule;
        return order;
    }
    order.key.source = target.recording;
    const bool from_source = target.program && target.program->executable.empty();
    if (!from_source || target.recording->settings.build == Build::optimised) order.recording = target.recording;
    if (target.program) order.target.program->quiet = true;
    return order;
}

std::shared_ptr<const TimedRun> filled(const Session& session, const EstimateOrder& order) {
    Estimator& estimator = estimator_of(session);
    return session.window.waits_for_estimates ? estimator.wait_for(order) : estimator.wish_for(order);
}

}  // namespace

Timing run_timing(const Session& session) {
    if (estimates_withheld(session))
        return {.absence = "The estimate would give the answer away. It is shown after Reveal."};
    if (!std::ranges::all_of(session.run->report().launches, &LaunchReport::finished))
        return {.absence = "A kernel did not run to its end, so there is no estimate."};
    std::shared_ptr<const TimedRun> timed;
    try {
        timed = filled(session, order_for(session));
    } catch (const InputError& error) {
        return {.absence = std::string("The option 'timed' is wrong: ") + error.what()};
    }
    Estimator& estimator = estimator_of(session);
    // The second of two runs has none beside it.
    const std::string place = session.name() + (session.beside.run ? " beside another" : "");
    if (!timed) return {.run = estimator.last_shown(place), .pending = true};
    if (!timed->lack.empty()) return {.absence = timed->lack};
    estimator.note_shown(place, timed);
    return {.run = std::move(timed)};
}

std::shared_ptr<const TimedRun> timed_with_knob(const Session& session, const std::string& name,
                                                const KnobValue& value) {
    EstimateOrder order = order_for(session);
    order.key.knobs[name] = value;
    order.key.with_samples = false;
    return filled(session, order);
}

LaunchTiming launch_timing(const Session& session) {
    LaunchTiming timing;
    if (session.moment.launch == nullptr) {
        timing.absence = "No kernel ran, so there is nothing to estimate.";
        return timing;
    }
    static_cast<Timing&>(timing) = run_timing(session);
    if (!timing.run) return timing;
    const Report& report = timing.run->report;
    timing.index = session.moment.launch->index;
    const LaunchReport* launch = timing.index < report.launches.size() ? &report.launches[timing.index] : nullptr;
    timing.estimate = launch != nullptr ? estimate_of(*launch) : nullptr;
    if (timing.estimate != nullptr) {
        timing.launch = launch;
        return timing;
    }
    if (!timing.pending) {
        timing.absence = launch != nullptr && launch->estimate ? launch->estimate->lacks
                         : !report.unsupported.empty()         ? report.unsupported
                         : launch != nullptr
                             ? "This launch did not run to its end when it was timed, so it has no estimate."
                             : "The run that was timed does not make this launch.";
    }
    timing.run = nullptr;
    return timing;
}

bool estimates_withheld(const Session& session) {
    if (session.guess_open()) return true;
    if (!session.question_open()) return false;
    if (session.opened_in != session.view) return true;
    const Page& page = *session.current_page();
    const Prediction& question = *page.prediction;
    return page.setup.view == session.view && question.kind != Prediction::Kind::choice &&
           question.setup.knobs == session.knobs && question.setup.show == page.setup.show;
}

}  // namespace warpchalk::gui
