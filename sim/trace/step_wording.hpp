// What some lanes of a warp did in one step, in a few words for a trace.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/base/terminal_text.hpp"
#include "sim/explain/inspector.hpp"

namespace warpchalk {

// By their index in the block: "thread 5", "threads 0 to 3 and 6", "threads (0, 1) to (7, 1)".
std::string threads_text(const WarpView& warp, LaneMask lanes);
// "i = 4 5 6 7", "row = 0; col = 0 1 2 3": what tells these threads apart. May be empty.
std::string labels_text(inspect::Inspector& inspector, const WarpView& warp, LaneMask lanes);
// "i < n is true for thread 4, and false for threads 5 to 7"; empty if none of the lanes had a part.
std::string decision_text(const inspect::Decision& decision, const WarpView& warp, LaneMask lanes);
// "load  x[0] to x[3] = 1 2 3 4  (1 sector)", and another line for any lanes that were refused.
std::vector<std::string> access_texts(inspect::Inspector& inspector, const StepAccess& access, const WarpView& warp,
                                      LaneMask lanes, const Palette& palette);
// "%r3 = 0 1 2 3"; empty if the instruction set no register.
std::string result_text(const WarpView& warp, LaneMask lanes);
// An instruction as its PTX has it.
std::string ptx_text(const Kernel& kernel, Pc pc);

}  // namespace warpchalk
