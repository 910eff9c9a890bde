#include "sim/machine/accelerator.hpp"

#include <algorithm>
#include <set>

#include "sim/accelerate/cores/parallel_run.hpp"
#include "sim/accelerate/repeat/repeats.hpp"

namespace warpchalk {
namespace {

struct SpeculatingAccelerator {
    const Settings& settings;
    const RunControl& control;
    std::set<const Kernel*> serial_kernels;  // Their blocks could not be run on several cores.
    Shortcuts uncounted;
    LaunchHistories histories;

    // No shortcut can stop at a given instruction. A shuffled order differs from launch to launch.
    bool may_repeat(const Execution& execution) const {
        return settings.schedule != Schedule::shuffled && settings.turns.empty() && control.instruction_limit == 0 &&
               !execution.launch().cooperative;
    }

    // Traces and cores run whole blocks one after another.
    bool may_speculate(const Execution& execution) const {
        const auto needs_every_event = [](Observer* observer) {
            return (observer->interests() & ~Observer::faults) != 0 && speculation_of(observer) == nullptr;
        };
        return settings.schedule == Schedule::in_order &&
               std::ranges::none_of(execution.observers(), needs_every_event);
    }

    std::chrono::steady_clock::duration run(GridRun& grid, TracedRun& traced, const GridKeeper& keeper, u64 budget,
                                            bool& is_spread) {
        using Clock = std::chrono::steady_clock;
        const Kernel* kernel = &grid.execution().kernel();
        if (is_spread || serial_kernels.contains(kernel) || !repays_cores(grid, control.jobs)) {
            traced.run(budget);
            return {};
        }
        const Clock::time_point began = Clock::now();
        if (run_in_parallel(grid, traced, {settings, control.jobs, keeper}, shortcuts())) {
            is_spread = true;
            return {};
        }
        serial_kernels.insert(kernel);
        return Clock::now() - began;
    }

    Shortcuts& shortcuts() { return control.shortcuts != nullptr ? *control.shortcuts : uncounted; }

    GridDriver operator()(GridRun& grid, const GridKeeper& keeper) {
        if (!may_repeat(grid.execution())) return nullptr;
        const bool speculates = may_speculate(grid.execution());
        // A launch that was set aside has begun already.
        const auto watch = grid.state().executed == 0 ? std::make_shared<RepeatWatch>(grid, histories) : nullptr;
        if (watch && watch->repeat()) return [](u64 /*budget*/) { return std::chrono::steady_clock::duration{}; };
        const auto traced = speculates ? std::make_shared<TracedRun>(grid, shortcuts().traced) : nullptr;
        // The analyses know nothing of the blocks that ran on cores, so no claims could be made for them a second time.
        return [&, watch, traced, is_spread = false](u64 budget) mutable {
            std::chrono::steady_clock::duration lost{};
            if (traced) {
                lost = run(grid, *traced, keeper, budget, is_spread);
            } else {
                keeper.interpret(budget);
            }
            if (watch && grid.status() == GridRun::Status::finished) watch->remember();
            return lost;
        };
    }
};

}  // namespace

Accelerator make_accelerator(const Settings& settings, const RunControl& control) {
    return SpeculatingAccelerator{settings, control};
}

}  // namespace warpchalk
