// Makes up a scenario for a file that has only kernels.
#pragma once

#include "scenarios/bare/lone_source.hpp"

namespace warpchalk::guessing {

// As `guessed_scenario`.
std::optional<Scenario> scenario_of_kernels(const SourceFile& file, const LoneSource& source,
                                            const KernelCompiler& compiler);

}  // namespace warpchalk::guessing
