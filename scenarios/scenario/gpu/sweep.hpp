// A knob turned at a size where a GPU's time means something, beside what the simulator counts at a small size.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cuda/device/measure.hpp"
#include "scenarios/scenario/scenario.hpp"
#include "sim/compare/comparison.hpp"

namespace warpchalk {

struct Sweep {
    // What its count is divided by.
    enum class Per : u8 { request, thread, block };

    std::string title;
    std::shared_ptr<const Scenario> scenario;  // The one whose knobs these are.
    std::string knob;
    std::vector<KnobValue> values;
    KnobValues size;          // On the GPU. The simulator uses the scenario's defaults.
    std::size_t counter = 0;  // Into compare::counter_kinds: sectors or wavefronts.
    Per per = Per::request;
    Expression bytes;  // The useful bytes that the launches move; may be left out.
};

// From the scenario's `[[sweep]]` tables. Throws SourceError.
std::vector<Sweep> read_sweeps(const Scenario& scenario);

// One result for each value. Throws as gpu::time_launches does.
std::vector<compare::GpuResults> measure_sweep(const Sweep& sweep, const gpu::MeasureOptions& options);

// Simulates each value, and adds the times if `results` has them all.
compare::SweepResult sweep_result(const Sweep& sweep, std::span<const compare::GpuResults> results,
                                  const RunControl& control = {});

}  // namespace warpchalk
