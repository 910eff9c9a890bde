// What a real GPU made of a scenario, kept in a file beside it for computers that have none.
#pragma once

#include <functional>
#include <vector>

#include "cuda/device/measure.hpp"
#include "scenarios/scenario/recorder/results_file.hpp"
#include "scenarios/scenario/timed_knobs.hpp"

namespace warpchalk {

// The scenario's defaults, and each run that a page or a prediction shows. Each is there once, and titled by its knobs.
std::vector<Recording> runs_to_store(const Scenario& scenario);

// The large runs that a GPU is to time: not those of a whole program, of a teaching machine or of a bug.
std::vector<TimedCase> cases_to_time(const Scenario& scenario);
// Of the result that has its time, as that of one launch. It stands for the source, the knobs, the buffers and the
// launches, and needs no large run to be made.
std::string timed_key(const Scenario& scenario, const TimedCase& timed);

// Measures all those runs and the sweeps, and replaces the file. `on_run` sees each of the runs when it is done.
void store_results(const Scenario& scenario, const gpu::MeasureOptions& options,
                   const std::function<void(const Recording&, const compare::GpuResults&)>& on_run);

}  // namespace warpchalk
