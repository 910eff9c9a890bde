// Words a launch's races. Those that share a line are taken for one bug, and make one finding. The line of
// an access in a helper function is that of its call, unless the other access is in the same call.
#pragma once

#include <vector>

#include "sim/analysis/common/call_places.hpp"
#include "sim/analysis/common/findings.hpp"
#include "sim/analysis/race/conflicts.hpp"
#include "sim/analysis/race/kernel_facts.hpp"
#include "sim/machine/global_memory.hpp"

namespace warpchalk::race {

std::vector<Finding> race_findings(const Launch& launch, const KernelFacts& facts, const CallPlaces& places,
                                   const GlobalMemory& memory, const Conflicts& conflicts, const Findings& known);

}  // namespace warpchalk::race
