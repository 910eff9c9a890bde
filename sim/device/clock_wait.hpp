// A kernel that loops until its clock has advanced takes that long on a GPU. Here its clock runs fast, so the loop's
// instructions say nothing of its time.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "sim/machine/execution.hpp"
#include "sim/machine/observer.hpp"
#include "sim/model/estimate.hpp"

namespace warpchalk {

struct ClockLoop {
    SourceLine where;
    bool counts_nanoseconds = false;  // Or else cycles.
};

class ClockWait final : public Observer {
public:
    explicit ClockWait(ClockLoop loop) : Observer(synchronisation), loop_(std::move(loop)) {}

    void watch(const Execution& execution) { execution_ = &execution; }
    void on_exit(const WarpView& warp, const Exit& exit) override;

    // Each wave of blocks lasts at least as long as a warp's clock has shown.
    Shared<KernelEstimate> lengthen(const Shared<KernelEstimate>& estimate, const Machine& machine) const;

private:
    ClockLoop loop_;
    const Execution* execution_ = nullptr;
    u64 longest_ = 0;
};

class ClockLoops {
public:
    // Null unless only a clock ends one of its loops. Where memory has a say too, the clock is a timeout.
    std::unique_ptr<ClockWait> watcher_for(const Kernel& kernel);

private:
    std::map<const Kernel*, std::optional<ClockLoop>> loops_;
};

}  // namespace warpchalk
