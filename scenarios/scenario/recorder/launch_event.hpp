// One launch of a scenario, checked against its kernel and against what a GPU allows.
#pragma once

#include "scenarios/scenario/encode.hpp"
#include "scenarios/scenario/recorder/device_code.hpp"

namespace warpchalk {

// Throws SourceError.
void check_argument_count(const LaunchPlan& plan, const DeclaredKernel& kernel);

// A LaunchKernel, or a Mistake. Throws SourceError.
host::Action launch_action(const LaunchPlan& plan, const DeclaredKernel& kernel, NameScope& scope,
                           const PlacedBuffers& buffers);

}  // namespace warpchalk
