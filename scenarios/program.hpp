// A scenario whose source is a whole program: nvcc builds it, and its host code runs in the sandbox.
#pragma once

#include "scenarios/record.hpp"

namespace warpchalk {

// Gives the executable, and runs nothing.
std::string build_scenario_program(const Scenario& scenario, const KnobValues& knobs, Build build,
                                   const CompileOptions& options, const RunControl& control);

// As `record`. What the program prints is in the Recording, and goes nowhere else.
Recording record_program(const Scenario& scenario, const KnobValues& knobs, const Settings& settings,
                         const CompileOptions& options, const RunControl& control);

// What the program is given on its command line.
std::vector<std::string> program_arguments(const Scenario& scenario, const KnobValues& knobs);

// The lines of a source that launch a kernel.
std::vector<std::string> launch_lines_in(const std::string& source);

}  // namespace warpchalk
