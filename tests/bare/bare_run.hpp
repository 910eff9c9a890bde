// Runs a source that has only kernels, as `check --build as-written` does.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "scenarios/bare/lone_source.hpp"
#include "scenarios/scenario/guess.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "sim/device/simulation.hpp"

namespace warpchalk::testing {

using Catch::Matchers::ContainsSubstring;

inline Scenario guess_for(const std::string& source, const std::vector<std::string>& assignments = {}) {
    const std::string path = "/nowhere/kernel.cu";
    return guessed_scenario({path, {.unsaved = {{path, source}}}, assignments}, LocalCompiler()).value();
}

inline Report run_guessed(const Scenario& scenario, const std::vector<std::string>& assignments = {}) {
    const KnobValues knobs = knob_values(scenario.knobs, assignments);
    Report report = simulate(record(scenario, knobs, {}));
    scenario.guess->qualify(scenario, knobs, report);
    return report;
}

inline Report run_bare(const std::string& source, const std::vector<std::string>& assignments = {}) {
    return run_guessed(guess_for(source, assignments), assignments);
}

// All but notes, a line each. Empty for a clean run.
inline std::string complaints_in(const Report& report) {
    std::string text = report.unsupported;
    for (const Finding& finding : report.findings) {
        if (finding.severity == Severity::note) continue;
        text += std::string(name_of(finding.kind)) + ": " + finding.message;
        for (const std::string& detail : finding.details) text += ' ' + detail;
        text += '\n';
    }
    for (const Unchecked& part : report.unchecked) text += "unchecked: " + part.why + '\n';
    return text;
}

}  // namespace warpchalk::testing
