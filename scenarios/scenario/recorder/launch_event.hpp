// One launch of a scenario, checked against its kernel and against what a GPU allows.
#pragma once

#include "scenarios/scenario/encode.hpp"
#include "scenarios/scenario/recorder/device_code.hpp"

namespace warpchalk {

// Throws SourceError.
void check_argument_count(const LaunchPlan& plan, const DeclaredKernel& kernel);

// A LaunchKernel, or a Mistake, for `Scenario::launches[index]`. Throws SourceError.
host::Action launch_action(const LaunchPlan& plan, std::size_t index, const DeviceCode& code, NameScope& scope,
                           const PlacedBuffers& buffers);

}  // namespace warpchalk
