// The run beside what a real GPU made of it, now or when the results were recorded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gui/model/debugging/thread_details.hpp"
#include "sim/compare/comparison.hpp"

namespace warpchalk::gui {

struct GpuModel {
    std::optional<compare::Comparison> comparison;
    std::string absence;  // Why there is none.
    std::vector<compare::SweepResult> sweeps;
    bool can_run = false;
};

// Worked out once for each run.
std::shared_ptr<const GpuModel> gpu_model(const Session& session);

// Its values and counters are those of the whole run, so they answer any open question. A page or a command that opens
// in this view has asked to see them.
bool gpu_results_withheld(const Session& session);

// The one that the step belongs to, or else the last that was compared. Null if there is none.
const compare::LaunchComparison* shown_launch(const GpuModel& model, const Session& session);
// The launch's differences and time, for the panel beneath the stage.
ThreadDetails gpu_details(const GpuModel& model, const Session& session);

// Measures the run, and any sweep that is not recorded. The window waits meanwhile.
void run_on_gpu(Session& session);

}  // namespace warpchalk::gui
