#include "gui/model/session/estimator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/format/chalk_file.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t most_estimates_kept = 48;

template <typename T>
bool is_same_object(const std::weak_ptr<T>& one, const std::weak_ptr<T>& other) {
    return !one.owner_before(other) && !other.owner_before(one);
}

Recording recording_to_time(EstimateOrder& order) {
    if (order.target.twin) return parse_chalk(*order.target.twin, order.target.recording->title).recording;
    if (order.recording) return *order.recording;
    return *order.platform->toolchain.record(order.target, order.key.knobs, order.settings);
}

TimedRun worked_out(EstimateOrder& order) {
    Target& target = order.target;
    const TimedAhead& ahead = order.platform->toolchain.timed_ahead;
    RunControl control = target.control;
    control.keep_scheduler_samples = order.key.with_samples;
    if (order.is_large && !order.key.with_samples && ahead) {
        target.announce("Estimating");
        if (auto known = ahead(*target.scenario, order.key.knobs, order.key.machine, target.compile, control))
            return std::move(*known);
    }
    const Recording recording = recording_to_time(order);
    if (recording.settings.build == Build::as_written)
        return {
            "An estimate needs the machine code of the optimised build, and this run is as written. Record it, or "
            "build it, again with --build optimised."};
    target.announce("Estimating");
    return time_recording(recording, order.key.machine, control);
}

// Throws Cancelled.
std::shared_ptr<const TimedRun> run_timed(EstimateOrder order) {
    TimedRun timed;
    try {
        timed = worked_out(order);
    } catch (const std::bad_alloc&) {
        timed.lack = "An estimate needs more memory than this computer has.";
    } catch (const std::runtime_error& error) {
        timed.lack = std::string("An estimate needs a run of the optimised build, which failed: ") + error.what();
    }
    order.target.check_cancelled();
    return std::make_shared<const TimedRun>(std::move(timed));
}

}  // namespace

bool EstimateKey::answers(const EstimateKey& wanted) const {
    return is_same_object(source, wanted.source) && knobs == wanted.knobs && machine == wanted.machine &&
           (with_samples || !wanted.with_samples);
}

std::shared_ptr<const TimedRun> Estimator::find(const EstimateOrder& order) {
    const auto found = std::ranges::find_if(kept_, [&](const Kept& kept) {
        return kept.key.answers(order.key) && (kept.timed->lack.empty() || is_same_object(kept.run, order.run));
    });
    if (found == kept_.end()) return nullptr;
    kept_.splice(kept_.begin(), kept_, found);
    return found->timed;
}

void Estimator::keep(const EstimateOrder& order, std::shared_ptr<const TimedRun> timed) {
    std::erase_if(kept_, [](const Kept& kept) { return kept.key.source.expired(); });
    kept_.push_front({order.key, order.run, std::move(timed)});
    if (kept_.size() > most_estimates_kept) kept_.pop_back();
}

std::shared_ptr<const TimedRun> Estimator::wait_for(const EstimateOrder& order) {
    std::unique_lock lock(mutex_);
    if (std::shared_ptr<const TimedRun> known = find(order)) return known;
    lock.unlock();
    std::shared_ptr<const TimedRun> timed = run_timed(order);
    lock.lock();
    keep(order, timed);
    return timed;
}

std::shared_ptr<const TimedRun> Estimator::wish_for(const EstimateOrder& order) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const TimedRun> known = find(order);
    const auto is_like = [&](const EstimateOrder& wish) { return wish.key.answers(order.key); };
    if (!known && std::ranges::none_of(wishes_, is_like)) wishes_.push_back(order);
    return known;
}

void Estimator::forget_wishes() {
    const std::scoped_lock lock(mutex_);
    wishes_.clear();
}

bool Estimator::order_wishes() {
    const std::scoped_lock lock(mutex_);
    orders_.assign(wishes_.begin(), wishes_.end());
    // With nothing else to do, it may as well finish for a view that will be opened again.
    if (in_hand_ && !orders_.empty() && !in_hand_->answers(orders_.front().key)) interrupt_ = true;
    ordered_.notify_one();
    return !orders_.empty();
}

bool Estimator::wait_for_order() {
    std::unique_lock lock(mutex_);
    ordered_.wait(lock, [this] { return ending_ || !orders_.empty(); });
    return !ending_;
}

bool Estimator::work(const std::function<bool()>& go_on) {
    std::unique_lock lock(mutex_);
    if (ending_ || orders_.empty()) return false;
    EstimateOrder order = std::move(orders_.front());
    orders_.pop_front();
    if (find(order)) return true;
    in_hand_ = order.key;
    interrupt_ = false;
    lock.unlock();

    const auto ask = [&] {
        if (go_on && !go_on()) interrupt_ = true;
    };
    order.target.on_activity = [&](const std::string&) { ask(); };
    order.target.control.interrupt = &interrupt_;
    order.target.control.on_progress = [&](const Progress& progress) {
        ask();
        const std::scoped_lock telling(mutex_);
        progress_ = fmt::format("block {} of {}", with_commas(progress.blocks_done), with_commas(progress.blocks));
    };
    std::shared_ptr<const TimedRun> timed;
    try {
        timed = run_timed(order);
    } catch (const Cancelled&) {
        timed = nullptr;
    } catch (const std::exception& error) {
        timed = std::make_shared<const TimedRun>(TimedRun{std::string("warpchalk itself went wrong: ") + error.what()});
    }

    lock.lock();
    in_hand_.reset();
    progress_.clear();
    if (timed) keep(order, timed);
    if (!timed && go_on) orders_.push_front(std::move(order));
    return timed != nullptr;
}

void Estimator::end() {
    const std::scoped_lock lock(mutex_);
    ending_ = interrupt_ = true;
    ordered_.notify_one();
}

std::string Estimator::progress() const {
    const std::scoped_lock lock(mutex_);
    return progress_;
}

void Estimator::note_shown(const std::string& place, std::shared_ptr<const TimedRun> timed) {
    const std::scoped_lock lock(mutex_);
    if (shown_[0].first != place) std::swap(shown_[0], shown_[1]);
    shown_[0] = {place, std::move(timed)};
}

std::shared_ptr<const TimedRun> Estimator::last_shown(const std::string& place) const {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(shown_, place, &Shown::first);
    return found != shown_.end() ? found->second : nullptr;
}

}  // namespace warpchalk::gui
