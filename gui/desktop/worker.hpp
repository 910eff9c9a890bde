// The thread that owns the session. It runs commands in order and prepares scenes, so that drawing never waits.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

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
        std::exception_ptr opening_failure;  // There will be no scene. It may be Cancelled.
    };

    // `first` is applied before the first scene. `wake` is called on the worker's thread when there is news.
    Worker(Target target, Place place, Command first, std::function<void()> wake);
    // Cancels what is running, and waits for it.
    ~Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    void submit(Command command);
    // Drops all that has not reached a scene: the session goes back to the one that is shown.
    void cancel();
    Status status() const;

private:
    void work(Target target, const Place& place, const Command& first);
    // Waits for one. Null when it is time to end.
    Command next_command();
    void carry_out(Session& session, const Command& command);
    // Unless more commands are waiting, and the scene shown is recent.
    void publish(Session& session);
    std::shared_ptr<const Scene> scene_of(Session& session);
    bool take_cancellation();
    void report(std::string activity, std::optional<double> share_done);

    std::function<void()> wake_;
    std::atomic<bool> interrupt_ = false;
    Clock::time_point session_time_;  // That of the session's playback.

    mutable std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<Command> queue_;
    Status status_;
    std::string running_topic_;
    Clock::time_point running_since_;
    bool ending_ = false;

    std::thread thread_;
};

}  // namespace warpchalk::gui
