// Compiles every form of a scenario that its knobs and pages can ask for.
#pragma once

#include <set>

#include "scenarios/grading/starting_points.hpp"
#include "sim/format/chalk_file.hpp"
#include "sim/model/compile_options.hpp"

namespace warpchalk::site {

// For each build of one scenario.
inline constexpr std::size_t most_variants = 256;

std::string chalk_bytes(const ChalkFile& file);

struct CompiledFiles {
    grading::FolderContents files;
    std::set<std::string> sources;  // The text of each that they hold.

    void add_recording(const std::string& path, const ChalkFile& file);
};

// A form that does not compile is left out, unless a page needs it: then this throws as `record` does. Throws
// Unsupported if the knobs give more than `most_variants`.
void compile_ahead(const Scenario& scenario, const CompileOptions& options, CompiledFiles& compiled);
// Only what one setup needs. Throws as `record` does.
void compile_setup(const Scenario& scenario, const Setup& setup, const CompileOptions& options,
                   CompiledFiles& compiled);

}  // namespace warpchalk::site
