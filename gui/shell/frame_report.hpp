// A frame as lines of text, by which a test finds its way round a window.
#pragma once

#include <string>

#include "gui/shell/workbench.hpp"

namespace warpchalk::gui {

// Names a file that the window keeps this in.
inline constexpr const char* frame_report_variable = "WARPCHALK_FRAME_REPORT";

// Within the ImGui context, after a frame. Each line is "KIND X Y WORDS", in pixels. The kinds are `settled` or `busy`
// (with the pointer's place and the title), `control` and `text`.
std::string frame_report(const Workbench& workbench, const FrameLog& log);

}  // namespace warpchalk::gui
