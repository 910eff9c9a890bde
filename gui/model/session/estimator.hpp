// Keeps the latest estimates, and works out in the background those that a scene has wished for. An estimate needs the
// optimised build and a run of its own, so none is made before something is to show it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>

#include "gui/model/session/platform.hpp"

namespace warpchalk::gui {

// All that decides an estimate.
struct EstimateKey {
    std::weak_ptr<const void> source;  // A scenario or a recording.
    KnobValues knobs;
    std::string machine;
    bool with_samples = false;

    bool answers(const EstimateKey& wanted) const;
};

struct EstimateOrder {
    EstimateKey key;
    const Platform* platform = nullptr;
    Target target;
    Settings settings;                           // To record with.
    std::shared_ptr<const Recording> recording;  // If there is nothing better to record.
    std::weak_ptr<const Run> run;                // What failed is tried again once this is replaced.
    bool is_large = false;                       // It is at the size of the option `timed`.
};

// Any thread may call these.
class Estimator {
public:
    // Throws Cancelled.
    std::shared_ptr<const TimedRun> wait_for(const EstimateOrder& order);
    // Null if it is not known yet, and is now wished for.
    std::shared_ptr<const TimedRun> wish_for(const EstimateOrder& order);

    // Around the making of a scene. Its wishes take the place of earlier ones. Returns whether it had any.
    void forget_wishes();
    bool order_wishes();

    // False after `end`.
    bool wait_for_order();
    // Returns whether it finished the next order. `go_on`, which may be empty, is asked now and then; an order that it
    // stops is still the next.
    bool work(const std::function<bool()>& go_on);
    void end();

    // "block 120 of 4,096"; empty unless a kernel is being simulated.
    std::string progress() const;

    // What was last shown in a place, to stand in until the next estimate comes.
    void note_shown(const std::string& place, std::shared_ptr<const TimedRun> timed);
    std::shared_ptr<const TimedRun> last_shown(const std::string& place) const;

private:
    using Shown = std::pair<std::string, std::shared_ptr<const TimedRun>>;
    struct Kept {
        EstimateKey key;
        std::weak_ptr<const Run> run;
        std::shared_ptr<const TimedRun> timed;
    };

    // Under the lock.
    std::shared_ptr<const TimedRun> find(const EstimateOrder& order);
    void keep(const EstimateOrder& order, std::shared_ptr<const TimedRun> timed);

    mutable std::mutex mutex_;
    std::condition_variable ordered_;
    std::list<Kept> kept_;  // The most recently used comes first.
    std::vector<EstimateOrder> wishes_;
    std::list<EstimateOrder> orders_;
    std::optional<EstimateKey> in_hand_;
    std::string progress_;
    std::array<Shown, 2> shown_;  // One for each side, the latest first.
    std::atomic<bool> interrupt_ = false;
    bool ending_ = false;
};

}  // namespace warpchalk::gui
