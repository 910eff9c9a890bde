// A run of one's own whole program, for the window or for `check` with options. It is not marked.
#pragma once

#include "scenarios/grading/exercise/program_rules.hpp"
#include "sim/model/recording.hpp"

namespace warpchalk::grading {

// Built as for marking, and run on the first input. Throws InputError if it does not build or leaves no recording.
Recording record_first_input(const Exercise& exercise, const FolderContents& files, const Settings& settings);

}  // namespace warpchalk::grading
