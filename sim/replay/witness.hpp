// Makes a race happen: runs a recording under several schedules, and looks for two that leave different memory.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/replay/recording.hpp"
#include "sim/replay/run_control.hpp"
#include "sim/report/report.hpp"

namespace warpchalk {

// The command that runs with these settings and prints the element, which is empty if it has no name to be asked by.
using WitnessCommand = std::function<std::string(const Settings& settings, const std::string& element)>;

// Gives a Witness to each race of the recording's report that is an error.
void find_witnesses(const Recording& recording, const RunControl& control, const WitnessCommand& command,
                    Report& report);

// Runs the recording, and gives a sentence for each launch after which an element, named as that launch's kernel would
// name it ("counts[3]", "p[1].x", "total"), has a new value.
std::vector<std::string> watch_elements(const Recording& recording, const RunControl& control,
                                        const std::vector<std::string>& elements);

}  // namespace warpchalk
