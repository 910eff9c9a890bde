// Compiles every form of a scenario that its knobs and pages can ask for.
#pragma once

#include "scenarios/grading/starting_points.hpp"
#include "sim/model/recording.hpp"

namespace warpchalk::site {

// For each build of one scenario.
inline constexpr std::size_t most_variants = 256;

// Adds the files to `site`. A form that does not compile is left out, unless a page needs it: then this throws as
// `record` does. Throws Unsupported if the knobs give more than `most_variants`.
void compile_ahead(const Scenario& scenario, grading::FolderContents& site);

std::string chalk_bytes(const Recording& recording);

}  // namespace warpchalk::site
