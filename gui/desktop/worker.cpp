#include "gui/desktop/worker.hpp"

#include <fmt/format.h>

#include <utility>

#include "gui/desktop/platform.hpp"

namespace warpchalk::gui {
namespace {

// A command that is stopped sooner than this would leave a dragged slider with no pictures at all.
constexpr std::chrono::milliseconds superseded_after{300};
constexpr std::chrono::milliseconds longest_without_scene{50};

std::string topic_of(const Command& command) {
    const auto* latest = command.target<Latest>();
    return latest != nullptr ? latest->topic : "";
}

}  // namespace

Worker::Worker(Target target, Place place, Command first, std::function<void()> wake)
    : wake_(std::move(wake)),
      status_{.busy_since = Clock::now(), .activity = "Opening"},
      thread_(&Worker::work, this, std::move(target), std::move(place), std::move(first)) {}

Worker::~Worker() {
    {
        const std::scoped_lock lock(mutex_);
        ending_ = interrupt_ = true;
    }
    arrived_.notify_one();
    thread_.join();
}

void Worker::submit(Command command) {
    const std::string topic = topic_of(command);
    const std::scoped_lock lock(mutex_);
    if (!topic.empty()) {
        if (!queue_.empty() && topic_of(queue_.back()) == topic) queue_.pop_back();
        if (queue_.empty() && topic == running_topic_ && Clock::now() - running_since_ > superseded_after)
            interrupt_ = true;
    }
    queue_.push_back(std::move(command));
    if (!status_.busy_since) status_.busy_since = Clock::now();
    arrived_.notify_one();
}

void Worker::cancel() {
    const std::scoped_lock lock(mutex_);
    if (!status_.busy_since) return;
    // One command is left, so that the worker wakes to see to it.
    queue_.assign(1, [](Session& session) {
        session.playback.playing = false;
        session.notice = "Cancelled.";
    });
    status_.cancelling = interrupt_ = true;
}

Worker::Status Worker::status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
}

void Worker::report(std::string activity, std::optional<double> share_done) {
    const std::scoped_lock lock(mutex_);
    status_.activity = std::move(activity);
    status_.share_done = share_done;
}

bool Worker::take_cancellation() {
    const std::scoped_lock lock(mutex_);
    running_topic_.clear();
    interrupt_ = ending_;
    return std::exchange(status_.cancelling, false) || ending_;
}

void Worker::work(Target target, const Place& place, const Command& first) {
    target.control.interrupt = &interrupt_;
    target.on_activity = [this](const std::string& activity) { report(activity, std::nullopt); };
    target.control.on_progress = [this](const Progress& progress) {
        report(fmt::format("Simulating {}: block {} of {}", progress.kernel, with_commas(progress.blocks_done),
                           with_commas(progress.blocks)),
               static_cast<double>(progress.blocks_done) / static_cast<double>(std::max<u64>(1, progress.blocks)));
    };
    try {
        Session session = open_session(target, place);
        if (first) first(session);
        session_time_ = Clock::now();
        publish(session);
        while (const Command command = next_command()) {
            carry_out(session, command);
            publish(session);
        }
    } catch (...) {
        const std::scoped_lock lock(mutex_);
        status_.opening_failure = std::current_exception();
        wake_();
    }
}

Command Worker::next_command() {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [this] { return ending_ || !queue_.empty(); });
    if (ending_) return nullptr;
    Command command = std::move(queue_.front());
    queue_.pop_front();
    // A cancellation that came between two commands has nothing left to stop.
    status_.cancelling = interrupt_ = false;
    status_.activity = "Working";
    status_.share_done.reset();
    running_topic_ = topic_of(command);
    running_since_ = Clock::now();
    return command;
}

void Worker::carry_out(Session& session, const Command& command) {
    const Clock::time_point now = Clock::now();
    session.playback.since_step += std::chrono::duration<double>(now - session_time_).count();
    Session before = session;
    const std::shared_ptr<const GpuModel> comparison = session.run->gpu;
    try {
        apply(session, command);
    } catch (const Cancelled&) {
        interrupt_ = true;
    } catch (const std::exception& error) {
        session = before;
        session.failure = std::string("warpchalk itself went wrong: ") + error.what();
    }
    session_time_ = Clock::now();
    if (interrupt_) {
        session = std::move(before);
        session.run->gpu = comparison;
    }
    if (take_cancellation()) session = status().scene->session;
}

// Null if it was cancelled.
std::shared_ptr<const Scene> Worker::scene_of(Session& session) {
    std::string failure;
    const std::shared_ptr<const GpuModel> comparison = session.run->gpu;
    try {
        std::shared_ptr<const Scene> scene = prepare_scene(session);
        if (!interrupt_) return scene;
    } catch (const Cancelled&) {
        failure.clear();
    } catch (const std::exception& error) {
        if (!status().scene) throw;
        failure = error.what();
    }
    const std::shared_ptr<const Scene> shown = status().scene;
    if (!shown) throw Cancelled();
    // A comparison that was cut short must not be remembered.
    session.run->gpu = comparison;
    session = shown->session;
    if (take_cancellation()) return nullptr;
    auto scene = std::make_shared<Scene>(*shown);
    scene->session.notice = failure;
    return scene;
}

void Worker::publish(Session& session) {
    {
        const std::scoped_lock lock(mutex_);
        const bool recent = status_.scene && Clock::now() - status_.scene_time < longest_without_scene;
        if (ending_ || (!queue_.empty() && recent)) return;
    }
    std::shared_ptr<const Scene> scene = scene_of(session);
    if (!scene) return;
    session_time_ = Clock::now();
    {
        const std::scoped_lock lock(mutex_);
        status_.scene.swap(scene);
        status_.scene_time = session_time_;
        status_.busy_since = queue_.empty() ? std::nullopt : std::optional(session_time_);
    }
    wake_();
}

}  // namespace warpchalk::gui
