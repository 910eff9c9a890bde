// Reading what a real GPU made of a scenario, which needs no GPU.
#pragma once

#include "scenarios/scenario/scenario.hpp"
#include "sim/compare/gpu_results.hpp"
#include "sim/model/compile_options.hpp"

namespace warpchalk {

// scenario.gpu.json beside scenario.toml.
std::string stored_results_path(const Scenario& scenario);

// Empty if there is no such file, or with compiler flags, which change the code and are in no key.
std::vector<compare::GpuResults> stored_results(const Scenario& scenario, const CompileOptions& options = {});

}  // namespace warpchalk
