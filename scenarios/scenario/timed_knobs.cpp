#include "scenarios/scenario/timed_knobs.hpp"

namespace warpchalk {

KnobValues timed_knobs(const Scenario& scenario, KnobValues knobs, const ViewOptions& show) {
    const std::vector<std::string> assignments = show_options(show).timed;
    const KnobValues given = knob_values(scenario.knobs, assignments);
    for (const std::string& assignment : assignments) {
        const std::string name = assignment.substr(0, assignment.find('='));
        knobs[name] = given.at(name);
    }
    return knobs;
}

}  // namespace warpchalk
