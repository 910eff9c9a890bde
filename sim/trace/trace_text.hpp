// The steps of chosen threads or warps, as text.
#pragma once

#include <functional>
#include <string_view>

#include "sim/base/terminal_text.hpp"
#include "sim/trace/trace_selection.hpp"

namespace warpchalk {

// Steps are numbered through the whole run, so a number does not depend on which threads are chosen. A single thread
// also has its values put into each line. Throws InputError, saying what there is, if the selection holds no step.
void write_trace(Replay& replay, const TraceSelection& selection, const Palette& palette,
                 const std::function<void(std::string_view)>& write);

}  // namespace warpchalk
