// All of a window but the shell's part: it draws the worker's latest scene, and hands it the user's
// commands.
#pragma once

#include <deque>

#include "gui/model/files/preferences.hpp"
#include "gui/shell/worker.hpp"

namespace warpchalk::gui {

class Workbench {
public:
    // Nothing is opened until the shell lets the worker work.
    Workbench(const Platform& platform, const Worker::Opening& opening, Worker::Listeners listeners);

    Worker& worker() { return worker_; }
    // Takes the latest scene, whose look the frame's canvas is then made for. Throws what opening the target threw.
    void take_status();
    void draw(Canvas& canvas, Surface& surface);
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

private:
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
