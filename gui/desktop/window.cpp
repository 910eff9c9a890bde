// The loop that draws in the window only when something has changed.
#include <imgui.h>
#include <imgui_internal.h>

#include <cstdlib>
#include <utility>

#include "gui/desktop/glfw_window.hpp"
#include "gui/desktop/window.hpp"
#include "gui/desktop/workbench.hpp"
#include "gui/model/files/browser.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"

namespace warpchalk::gui {
namespace {

// Hovering, menus and scrolling each take ImGui a frame or two to settle.
constexpr int frames_after_input = 3;
constexpr double shortest_frame = 1.0 / 60;
constexpr double seconds_between_watches = 0.5;

double clock_seconds() {
    return std::chrono::duration<double>(Worker::Clock::now().time_since_epoch()).count();
}

class WindowLoop {
public:
    WindowLoop(const Target& target, const Place& place, const Command& first)
        : window_(context_), workbench_(target, place, first, [this] {
              woken_ = true;
              Glfw::wake();
          }) {
        if (report_path_ != nullptr) context_.surface.log.emplace();
    }

    void run() {
        while (!window_.should_close() && !workbench_.wants_quit()) {
            const bool touched = window_.wait_for_events(std::min(next_frame_, next_watch_) - clock_seconds());
            if (std::vector<std::string> files = window_.take_dropped_files(); !files.empty()) {
                workbench_.submit(OpenFiles{std::move(files)});
                woken_ = true;
            }
            if (touched) frames_owed_ = frames_after_input;
            if (woken_.exchange(false) || touched) next_frame_ = std::min(next_frame_, last_frame_ + shortest_frame);
            if (clock_seconds() >= next_watch_) watch();
            if (clock_seconds() >= next_frame_) draw();
        }
        // The worker may take a moment to stop.
        window_.hide();
    }

private:
    void watch() {
        next_watch_ = clock_seconds() + seconds_between_watches;
        if (workbench_.watch()) next_frame_ = 0;
    }

    void draw() {
        last_frame_ = clock_seconds();
        frames_owed_ = std::max(0, frames_owed_ - 1);
        window_.draw_frame([this] {
            workbench_.draw_frame(context_.surface);
            // ImGui hands out a burst of input over several frames.
            if (!ImGui::GetCurrentContext()->InputEventsQueue.empty()) frames_owed_ = frames_after_input;
            if (report_path_ != nullptr && frames_owed_ == 0) write_report();
        });
        window_.set_title(workbench_.title());
        window_.set_full_screen(workbench_.look().present);
        const double rest = frames_owed_ > 0 ? 0 : context_.surface.next_frame.value_or(HUGE_VAL);
        next_frame_ = last_frame_ + std::max(rest, shortest_frame);
    }

    void write_report() {
        const std::string report = workbench_.frame_report(*context_.surface.log);
        if (std::exchange(last_report_, report) != report) save_file(report_path_, report);
    }

    std::atomic<bool> woken_ = false;
    GuiContext context_;
    GlfwWindow window_;
    DesktopWorkbench workbench_;
    int frames_owed_ = frames_after_input;
    double last_frame_ = 0;
    double next_frame_ = 0;
    double next_watch_ = 0;
    const char* report_path_ = std::getenv(frame_report_variable);
    std::string last_report_;
};

}  // namespace

void open_window(const Target& target, const Place& place, const Command& first) {
    const Glfw glfw;
    if (!glfw.ready())
        throw InputError("There is no display to open a window on. `warpchalk export` draws pictures without one.");
    WindowLoop(target, place, first).run();
}

}  // namespace warpchalk::gui
