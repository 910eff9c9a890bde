// A launch whose source chooses its grid, block and shared bytes, in a kernel that one thread runs beforehand.
#pragma once

#include <string>

#include "scenarios/scenario/recorder/device_code.hpp"

namespace warpchalk {

struct ChosenShape {
    LaunchPlan plan;      // With numbers for its grid, block and shared bytes.
    std::string call;     // "choose_launch(5, 7)"
    SourceLine where;     // In the choosing kernel.
    std::string problem;  // Why it has chosen nothing, in sentences.
};

// For `Scenario::launches[launch]`, which has a `shape`. The choice is made on a GPU of its own, so nothing else of it
// lasts. Throws SourceError if the kernel has the wrong parameters.
ChosenShape choose_shape(const LaunchPlan& plan, std::size_t launch, const DeviceCode& code, NameScope& scope);

}  // namespace warpchalk
