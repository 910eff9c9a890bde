// Builds a whole program with nvcc, and runs it in order to record it.
#pragma once

#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/whole_program.hpp"

namespace warpchalk {

bool is_shipped_lesson(const Scenario& scenario);

// Gives the executable, and runs nothing. This and the next throw Unsupported if they need a sandbox and there is none.
std::string build_whole_program(const WholeProgram& program, Build build, const CompileOptions& options);

// `executable` is what the function above gave.
Recording record_whole_program(const WholeProgram& program, const std::string& executable, const Settings& settings,
                               const CompileOptions& options, const RunControl& control);

// The same for a scenario whose source is a whole program.
std::string build_scenario_program(const Scenario& scenario, const KnobValues& knobs, Build build,
                                   const CompileOptions& options, const RunControl& control);

// As `record`. What the program prints is in the Recording, and goes nowhere else.
Recording record_program(const Scenario& scenario, const KnobValues& knobs, const Settings& settings,
                         const CompileOptions& options, const RunControl& control);

}  // namespace warpchalk
