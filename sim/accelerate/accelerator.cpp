#include "sim/machine/accelerator.hpp"

#include <algorithm>
#include <set>

#include "sim/accelerate/cores/parallel_run.hpp"

namespace warpchalk {
namespace {

struct SpeculatingAccelerator {
    const Settings& settings;
    const RunControl& control;
    std::set<const Kernel*> serial_kernels;  // Their blocks could not be run on several cores.
    Shortcuts uncounted;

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
        if (!may_speculate(grid.execution())) return nullptr;
        const auto traced = std::make_shared<TracedRun>(grid, shortcuts().traced);
        // The analyses know nothing of the blocks that ran on cores, so no claims could be made for them a second time.
        return [&, traced, is_spread = false](u64 budget) mutable {
            return run(grid, *traced, keeper, budget, is_spread);
        };
    }
};

}  // namespace

Accelerator make_accelerator(const Settings& settings, const RunControl& control) {
    return SpeculatingAccelerator{settings, control};
}

}  // namespace warpchalk
