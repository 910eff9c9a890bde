// Runs host events and their launches for the first time: with the analyses, the limits and the report.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/progress/no_progress.hpp"
#include "sim/as_written/as_written_replay.hpp"
#include "sim/device/device.hpp"
#include "sim/device/simulation.hpp"
#include "sim/machine/accelerator.hpp"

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
    };

    Runner(const Settings& settings, RunControl control);

    Outcome apply(const HostEvent& event);
    Report report() const;
    // With how the recorded host ended.
    Report report(const Recording& recording) const;

    // Those of the host's latest launch, and of any that it led to.
    std::vector<Finding> latest_errors() const;

    Device& device() { return device_; }
    const Device& device() const { return device_; }
    void set_hooks(Hooks hooks) { hooks_ = std::move(hooks); }

private:
    void notify_analyses(const HostEvent& event);
    Outcome run_launch(const std::shared_ptr<const Launch>& launch);
    // Empty unless a limit stopped it.
    std::optional<LimitReached> run_grid(const Launch& launch, GridRun& grid);
    Outcome judge_unfinished(const GridRun& grid, const std::optional<LimitReached>& limit);
    void run_slice(GridRun& grid, u64 instructions);
    bool printed_too_much() const { return control_.print_limit != 0 && printed_ > control_.print_limit; }
    void pass_on_output(GridRun& grid);

    RunControl control_;
    Device device_;
    Report report_;
    Findings findings_;
    AsWrittenReplay as_written_{device_.memory()};
    std::vector<std::unique_ptr<Analysis>> analyses_;
    Hooks hooks_;
    u64 printed_ = 0;
    Accelerator accelerator_;
};

}  // namespace warpchalk
