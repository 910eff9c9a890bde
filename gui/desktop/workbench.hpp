// The workbench, drawn by ImGui and with threads for its commands and its estimates.
#pragma once

#include <thread>

#include "gui/shell/workbench.hpp"

namespace warpchalk::gui {

// Names a file that the window keeps its frame report in.
inline constexpr const char* frame_report_variable = "WARPCHALK_FRAME_REPORT";

class DesktopWorkbench : public Workbench {
public:
    // `wake` is called from another thread when a frame should be drawn.
    DesktopWorkbench(const Target& target, const Place& place, const Command& first, std::function<void()> wake);
    // Cancels what is running, and waits for it.
    ~DesktopWorkbench();
    DesktopWorkbench(const DesktopWorkbench&) = delete;
    DesktopWorkbench& operator=(const DesktopWorkbench&) = delete;

    // Within an ImGui frame. Throws what opening the target threw.
    void draw_frame(Surface& surface);
    // For tests to find their way by, within the ImGui context. Each line is "KIND X Y WORDS", in pixels. The kinds are
    // `settled` or `busy` (with the pointer's place and the title), `control` and `text`.
    std::string frame_report(const FrameLog& log) const;

private:
    std::thread thread_;
    std::thread estimating_;
};

}  // namespace warpchalk::gui
