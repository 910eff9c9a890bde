#include "scenarios/scenario/recorder/program_input.hpp"

#include "scenarios/scenario/host_scope.hpp"

namespace warpchalk {

std::vector<std::string> program_arguments(const Scenario& scenario, const KnobValues& knobs) {
    HostScope scope(scenario, knobs);
    std::vector<std::string> arguments;
    for (const Expression& argument : scenario.program.value().arguments)
        arguments.push_back(expression_value_text(evaluate(argument, scope)));
    return arguments;
}

bool has_no_device(const Scenario& scenario, const KnobValues& knobs) {
    HostScope scope(scenario, knobs);
    const Expression& no_device = scenario.program.value().no_device;
    return no_device.given() && evaluate_integer(no_device, scope) != 0;
}

}  // namespace warpchalk
