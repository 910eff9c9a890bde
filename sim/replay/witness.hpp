// Makes a race happen: runs a recording under several schedules, and looks for two that leave different memory.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/inspect/arrays.hpp"
#include "sim/model/recording.hpp"
#include "sim/model/report.hpp"
#include "sim/model/run_control.hpp"

namespace warpchalk {

// One number in global memory that two orders of execution leave different.
struct Disagreement {
    std::array<Settings, 2> settings;  // The recording's own come first.
    std::array<std::string, 2> values;
    std::string element;
    bool can_be_watched = false;  // By that name, with `watch_elements`.
    inspect::Array array;
    Address address = 0;
    u32 width = 0;
};

struct WitnessSearchResult {
    u32 schedules_tried = 1;
    std::optional<Disagreement> found;
};

// Of two schedules, that is.
bool can_have_witness(const Finding& finding);
// Compares memory after the host's launch that is, or led to, this one.
WitnessSearchResult search_for_witness(const Recording& recording, const RunControl& control, const Report& report,
                                       u32 launch);

// The command that runs with these settings and prints the element, which is empty if it has no name to be asked by.
using WitnessCommand = std::function<std::string(const Settings& settings, const std::string& element)>;

// Gives a Witness to each race of the recording's report that is an error, and to each missing wait.
void find_witnesses(const Recording& recording, const RunControl& control, const WitnessCommand& command,
                    Report& report);

// Runs the recording, and gives a sentence for each launch after which an element, named as that launch's kernel would
// name it ("counts[3]", "p[1].x", "total"), has a new value.
std::vector<std::string> watch_elements(const Recording& recording, const RunControl& control,
                                        const std::vector<std::string>& elements);

}  // namespace warpchalk
