// All of a window but the operating system's part: it draws the worker's latest scene, and hands it the user's
// commands.
#pragma once

#include <deque>

#include "gui/desktop/worker.hpp"
#include "gui/model/files/preferences.hpp"

namespace warpchalk::gui {

// Names a file that the window keeps its frame report in.
inline constexpr const char* frame_report_variable = "WARPCHALK_FRAME_REPORT";

class Workbench {
public:
    // `wake` is called from another thread when a frame should be drawn.
    Workbench(const Target& target, const Place& place, const Command& first, std::function<void()> wake);

    // Within an ImGui frame. Throws what opening the target threw.
    void draw(Surface& surface);
    // Lets the scene's watchers look round. Returns whether any had a command.
    bool watch();
    void submit(Command command) { worker_.submit(std::move(command)); }

    // All of these are as of the last frame. The scene is null until the target is open.
    const Scene* scene() const { return status_.scene.get(); }
    const Look& look() const { return look_; }
    std::string title() const;
    bool wants_quit() const { return wants_quit_; }
    // Whether all that the user has done is on the screen.
    bool settled() const { return settled_; }
    // For tests to find their way by, within the ImGui context. Each line is "KIND X Y WORDS", in pixels. The kinds are
    // `settled` or `busy` (with the pointer's place and the title), `control` and `text`.
    std::string frame_report(const FrameLog& log) const;

private:
    void take_status();
    // In present mode, once it has lain still for a while.
    void hide_resting_pointer(Canvas& canvas, Surface& surface);
    void save_preferences();
    Playback playback_now() const;
    void draw_progress(Canvas& canvas, Rect row);
    void hear_keys(Canvas& canvas, Commands& commands);

    PreferenceFile preference_file_;
    Preferences preferences_;  // As last seen.
    Worker worker_;
    Worker::Status status_;
    Look look_;
    int frames_unsettled_ = 0;      // Scrolling needs a frame to learn the size of new content.
    std::deque<std::string> keys_;  // What a key means may depend on the one before, so each waits for its scene.
    double pointer_used_ = 0;
    bool wants_quit_ = false;
    bool settled_ = false;
};

}  // namespace warpchalk::gui
