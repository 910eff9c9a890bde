// What can be added to a trace only once all of it is known.
#pragma once

#include "gui/model/run/host_trace.hpp"

namespace warpchalk::gui {

// Gives arrays their types, the host's own steps their lines, and each finding its step.
void annotate_host_trace(HostTrace& trace, const Replay& replay);

}  // namespace warpchalk::gui
