#include "gui/shell/worker.hpp"

#include <fmt/format.h>

#include <utility>

#include "gui/model/session/estimator.hpp"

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

Worker::Worker(const Platform& platform, Opening opening, Listeners listeners)
    : platform_(platform),
      opening_(std::move(opening)),
      listeners_(std::move(listeners)),
      estimator_(std::make_shared<Estimator>()),
      status_{.busy_since = Clock::now(), .activity = "Opening"} {}

void Worker::end() {
    {
        const std::scoped_lock lock(mutex_);
        ending_ = interrupt_ = true;
    }
    arrived_.notify_one();
    estimator_->end();
}

void Worker::serve_estimates() {
    while (estimator_->wait_for_order()) estimate_one(nullptr);
}

void Worker::estimate_one(const std::function<bool()>& go_on) {
    if (estimator_->work(go_on)) note_new_estimate();
}

void Worker::note_new_estimate() {
    const std::scoped_lock lock(mutex_);
    has_new_estimate_ = true;
    arrived_.notify_one();
}

bool Worker::take_new_estimate() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(has_new_estimate_, false);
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
    if (listeners_.on_progress) listeners_.on_progress(activity, share_done);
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

void Worker::open() {
    auto [target, place, first] = std::move(opening_);
    target.control.interrupt = &interrupt_;
    target.on_activity = [this](const std::string& activity) { report(activity, std::nullopt); };
    target.control.on_progress = [this](const Progress& progress) {
        report(fmt::format("Simulating {}: block {} of {}", progress.kernel, with_commas(progress.blocks_done),
                           with_commas(progress.blocks)),
               static_cast<double>(progress.blocks_done) / static_cast<double>(std::max<u64>(1, progress.blocks)));
    };
    session_ = open_session(target, place, platform_);
    session_->window.estimator = estimator_;
    session_->window.waits_for_estimates = false;
    if (first) first(*session_);
    session_time_ = Clock::now();
    publish(*session_);
}

void Worker::catch_up() {
    if (status().opening_failure) return;
    try {
        if (!session_) open();
        while (const Command command = next_command()) {
            carry_out(*session_, command);
            publish(*session_);
        }
        if (take_new_estimate()) {
            session_->playback.since_step += std::chrono::duration<double>(Clock::now() - session_time_).count();
            publish(*session_);
        }
    } catch (...) {
        const std::scoped_lock lock(mutex_);
        status_.opening_failure = std::current_exception();
        if (listeners_.on_news) listeners_.on_news();
    }
}

void Worker::serve() {
    while (true) {
        catch_up();
        std::unique_lock lock(mutex_);
        arrived_.wait(lock,
                      [this] { return ending_ || status_.opening_failure || !queue_.empty() || has_new_estimate_; });
        if (ending_ || status_.opening_failure) return;
    }
}

Command Worker::next_command() {
    const std::scoped_lock lock(mutex_);
    if (ending_ || queue_.empty()) return nullptr;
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
    estimator_->forget_wishes();
    std::shared_ptr<const Scene> scene = scene_of(session);
    if (!scene) return;
    const bool estimating = estimator_->order_wishes();
    session_time_ = Clock::now();
    {
        const std::scoped_lock lock(mutex_);
        status_.scene.swap(scene);
        status_.scene_time = session_time_;
        status_.estimating = estimating;
        status_.busy_since = queue_.empty() ? std::nullopt : std::optional(session_time_);
    }
    if (listeners_.on_news) listeners_.on_news();
}

}  // namespace warpchalk::gui
