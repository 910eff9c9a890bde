// What a real GPU made of a scenario, kept in a file beside it for computers that have none.
#pragma once

#include <functional>
#include <vector>

#include "cuda/device/measure.hpp"
#include "scenarios/scenario/scenario.hpp"
#include "sim/model/compile_options.hpp"

namespace warpchalk {

// scenario.gpu.json beside scenario.toml.
std::string stored_results_path(const Scenario& scenario);

// Empty if there is no such file, or with compiler flags, which change the code and are in no key.
std::vector<compare::GpuResults> stored_results(const Scenario& scenario, const CompileOptions& options = {});

// The scenario's defaults, and each run that a page or a prediction shows. Each is there once, and titled by its knobs.
std::vector<Recording> runs_to_store(const Scenario& scenario);

// Measures those runs and the sweeps, and replaces the file. `on_run` sees each of the runs when it is done.
void store_results(const Scenario& scenario, const gpu::MeasureOptions& options,
                   const std::function<void(const Recording&, const compare::GpuResults&)>& on_run);

}  // namespace warpchalk
