// Owns the session: it runs commands in order and prepares scenes. A shell gives it a thread, so that drawing never
// waits, or calls it between frames.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

class Worker {
public:
    using Clock = std::chrono::steady_clock;

    struct Status {
        std::shared_ptr<const Scene> scene;  // The latest; null until the target is open.
        Clock::time_point scene_time;
        std::optional<Clock::time_point> busy_since;
        std::string activity;
        std::optional<double> share_done;
        bool cancelling = false;
        bool estimating = false;             // The scene lacks an estimate, and another will follow it.
        std::exception_ptr opening_failure;  // There will be no scene. It may be Cancelled.
    };

    struct Opening {
        Target target;
        Place place;
        Command first;  // Applied before the first scene.
    };

    // Both are called on the thread that works, and may be empty.
    struct Listeners {
        std::function<void()> on_news;
        std::function<void(const std::string& activity, std::optional<double> share_done)> on_progress;
    };

    Worker(const Platform& platform, Opening opening, Listeners listeners);
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    // Opens the target, if that is still to do, and runs all commands that are waiting.
    void catch_up();
    // Does so whenever there is work, until `end`.
    void serve();
    // Cancels what is running.
    void end();

    // Works out the estimates that scenes lack, as a thread of its own, until `end`.
    void serve_estimates();
    // For a shell with no threads: the next of them. `go_on` is asked now and then.
    void estimate_one(const std::function<bool()>& go_on);

    void submit(Command command);
    // Drops all that has not reached a scene: the session goes back to the one that is shown.
    void cancel();
    Status status() const;

private:
    void open();
    // Null if none is waiting, or it is time to end.
    Command next_command();
    void carry_out(Session& session, const Command& command);
    // Unless more commands are waiting, and the scene shown is recent.
    void publish(Session& session);
    std::shared_ptr<const Scene> scene_of(Session& session);
    bool take_cancellation();
    void note_new_estimate();
    bool take_new_estimate();
    void report(std::string activity, std::optional<double> share_done);

    const Platform& platform_;
    Opening opening_;
    Listeners listeners_;
    std::optional<Session> session_;
    const std::shared_ptr<Estimator> estimator_;
    std::atomic<bool> interrupt_ = false;
    Clock::time_point session_time_;  // That of the session's playback.

    mutable std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<Command> queue_;
    Status status_;
    std::string running_topic_;
    Clock::time_point running_since_;
    bool has_new_estimate_ = false;
    bool ending_ = false;
};

}  // namespace warpchalk::gui
