// All that a worker is given of a scenario. It is what the site shows anyway: no reference, and no private input.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenarios/scenario/scenario.hpp"

namespace warpchalk::serve {

// By the scenario's name: its source, and then the other files.
using WorkerFiles = std::map<std::string, Sources>;

WorkerFiles worker_files(const std::vector<Scenario>& scenarios);

}  // namespace warpchalk::serve
