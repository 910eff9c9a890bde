#include "scenarios/scenario/page.hpp"

#include <algorithm>

#include "scenarios/scenario/run_scope.hpp"

namespace warpchalk {

u64 Setup::step_number(u64 count) const {
    if (step >= 0) return std::min(static_cast<u64>(step), count);
    return count - std::min(static_cast<u64>(-(step + 1)), count);
}

Position opening_position(const Scenario* scenario, const Setup& setup, Replay& replay) {
    if (setup.step != Setup::measured_step || scenario == nullptr)
        return replay.position_of(setup.unit, setup.step_number(replay.count(setup.unit)));
    HostScope host(*scenario, setup.knobs);
    RunScope scope(host, replay);
    try {
        evaluate(*setup.step_measure.root, scope);
    } catch (const ValueError&) {
        return 0;  // The user's own knobs or edits have taken the step away.
    }
    return scope.shown_at().value_or(0);
}

Setup default_page_setup(const Scenario& scenario) {
    Setup setup = scenario.setup;
    if (!scenario.names_schedule) setup.settings.schedule = Schedule::round_robin;
    return setup;
}

}  // namespace warpchalk
