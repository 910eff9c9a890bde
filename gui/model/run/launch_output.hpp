// Which part of a run's output is a kernel's own, and how it is shown.
#pragma once

#include "sim/replay/replay.hpp"

namespace warpchalk::gui {

// Into Replay::output. What lies between this and the next launch's start, the host printed.
std::size_t end_of_launch_output(const Replay& replay, u32 launch);

// With a space for each control character.
std::string drawable_line(std::string_view printed);

}  // namespace warpchalk::gui
