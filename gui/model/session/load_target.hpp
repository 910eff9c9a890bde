// From what the user named to a target, and from a target to its run.
#pragma once

#include "gui/model/run/run.hpp"
#include "gui/model/session/target.hpp"

namespace warpchalk::gui {

// `words` are a lesson's name, a scenario's folder or file, a recording, a program's sources, or an executable.
// Nothing is compiled or run yet, and a program is not trusted. Throws InputError for anything else.
Target load_target(const std::vector<std::string>& words, const std::vector<std::string>& arguments = {},
                   const CompileOptions& compile = {});

// Builds and runs a program first if it has no recording of that build, and leaves the recording in `target`.
// Throws Cancelled, and whatever compiling throws.
std::shared_ptr<Run> run_target(Target& target, const KnobValues& knobs, Settings settings);

}  // namespace warpchalk::gui
