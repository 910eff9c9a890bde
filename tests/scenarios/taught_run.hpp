// A run of a shipped lesson, and the values that it must give.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/scenario/host_scope.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/run_scope.hpp"

namespace warpchalk {

struct TaughtRun {
    std::string lesson;
    std::vector<std::string> set;
    std::vector<std::pair<std::string, std::vector<f64>>>
        values;  // Each measure, and the number or list that it gives.
    std::string machine;
};

inline void check_taught(const TaughtRun& run) {
    const Scenario scenario = load_scenario(find_lesson(run.lesson).value().folder);
    const KnobValues knobs = knob_values(scenario.knobs, run.set);
    Settings settings = scenario.setup.settings;
    if (!run.machine.empty()) settings.machine = run.machine;
    Replay replay(std::make_shared<const Recording>(record(scenario, knobs, settings)));
    HostScope host(scenario, knobs);
    RunScope scope(host, replay);
    for (const auto& [measure, expected] : run.values) {
        const Value value = evaluate(parse_expression(measure, {}), scope);
        const auto found = std::holds_alternative<NumberList>(value) ? as_list(value) : std::vector{as_number(value)};
        CAPTURE(run.lesson, run.set, run.machine, measure, found, expected);
        CHECK(std::ranges::equal(found, expected, [](f64 a, f64 b) { return std::abs(a - b) <= 1e-5 * std::abs(b); }));
    }
}

}  // namespace warpchalk
