// Runs host events and their launches for the first time: with the analyses, the limits and the report.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "sim/advice/speed_notes.hpp"
#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/order/stream_order.hpp"
#include "sim/analysis/progress/no_progress.hpp"
#include "sim/as_written/as_written_replay.hpp"
#include "sim/device/clock_wait.hpp"
#include "sim/device/device.hpp"
#include "sim/device/range_log.hpp"
#include "sim/device/simulation.hpp"
#include "sim/machine/accelerator.hpp"
#include "sim/repeat/repeats.hpp"
#include "sim/timeline/timekeeper.hpp"
#include "sim/timing/estimator.hpp"

namespace warpchalk {

// What kernels print is taken away this often, since a few thousand instructions can print a great deal.
inline constexpr u64 instructions_between_prints = 512;

class Runner {
public:
    // Lets a Replay build its index and take its snapshots along the way.
    struct Hooks {
        Observer* observer = nullptr;
        u64 pause_every = 0;
        std::function<void(const std::shared_ptr<const Launch>&)> on_launch;
        std::function<void(const GridRun&)> on_pause;
        std::function<void(const GridRun&)> on_set_aside;
        std::function<void(const GridRun&)> on_resume;
    };

    Runner(const Settings& settings, RunControl control);

    Outcome apply(const HostEvent& event);
    Report report() const;
    // With how the recorded host ended.
    Report report(const Recording& recording) const;

    // Those of the host's latest launch, and of any that it led to.
    std::vector<Finding> latest_errors() const;

    const WaitingLaunch* waiting(u32 launch) const;
    u64 digest_of(const std::map<Address, u32>& places) const;
    u32 launches_begun() const { return static_cast<u32>(report_.launches.size()); }

    Device& device() { return device_; }
    const Device& device() const { return device_; }
    const order::StreamOrder& order() const { return *order_; }
    timeline::Timekeeper& timekeeper() { return timekeeper_; }
    void set_hooks(Hooks hooks) { hooks_ = std::move(hooks); }

private:
    // A launch that has begun and not ended.
    struct Running {
        std::shared_ptr<const Launch> launch;
        std::vector<std::unique_ptr<Analysis>> own_analyses;  // If the usual ones watch a launch that is set aside.
        std::vector<Analysis*> analyses;
        std::unique_ptr<timeline::BusWatcher> bus;
        std::unique_ptr<ClockWait> clock_wait;
        std::unique_ptr<GridRun> grid;
        std::chrono::steady_clock::duration taken{};
        WaitingLaunch waiting;
        timing::LaunchSample sample;
    };

    // A launch of the host's, from where it stands, and all that it leads to.
    Outcome run_family(u32 family, bool may_wait, std::optional<Running> resumed);
    Outcome resume(const host::Resume& resume);
    Running begin_launch(u32 family);
    void set_aside(Running running);
    void notify_analyses(const HostEvent& event);
    Outcome run_launch(Running running, bool may_wait);
    bool may_take_shortcuts(const Launch& launch) const;
    // Each is empty unless a limit stopped it.
    std::optional<LimitReached> repeat_or_run(Running& running);
    std::optional<LimitReached> run_grid(Running& running);
    Outcome judge_unfinished(const GridRun& grid, const std::optional<LimitReached>& limit);
    void run_slice(GridRun& grid, u64 instructions);
    bool printed_too_much() const { return control_.print_limit != 0 && printed_ > control_.print_limit; }
    void pass_on_output(GridRun& grid);

    RunControl control_;
    Device device_;
    Report report_;
    Findings findings_;
    AsWrittenReplay as_written_{device_.memory()};
    timing::Estimator estimator_{report_.settings, control_.keep_scheduler_samples, device_.memory()};
    std::vector<std::unique_ptr<Analysis>> analyses_;
    order::StreamOrder* order_;  // The first of them.
    RangeLog ranges_;
    SpeedNotes speed_notes_{device_.memory()};
    timeline::Timekeeper timekeeper_{machine_named(report_.settings.machine), device_.memory()};
    Hooks hooks_;
    ClockLoops clock_loops_;
    u64 printed_ = 0;
    LaunchHistories histories_;
    Accelerator accelerator_;
    std::map<u32, Running> aside_;  // By the launch of the host's that led to it.
};

}  // namespace warpchalk
