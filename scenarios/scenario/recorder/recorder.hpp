// Turns a scenario that is no whole program into host calls, with whatever compiler there is.
#pragma once

#include "scenarios/scenario/scenario.hpp"
#include "sim/compiled/kernel_request.hpp"
#include "sim/model/recording.hpp"

namespace warpchalk {

// As `record`, in scenarios/scenario/launch.
Recording record_kernels(const Scenario& scenario, const KnobValues& knobs, const Settings& settings,
                         const CompileOptions& options, const KernelCompiler& compiler);

}  // namespace warpchalk
