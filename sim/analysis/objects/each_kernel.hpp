// Like EachLaunch, for a watcher whose reading of a kernel's code is worth keeping from one launch to the next.
#pragma once

#include <map>

#include "sim/analysis/common/analysis.hpp"

namespace warpchalk {

// `Facts(kernel)` is made once for each kernel, and `Watcher(launch, memory, facts)` for each launch.
template <class Watcher, class Facts>
class EachKernel final : public Analysis {
public:
    explicit EachKernel(const GlobalMemory& memory) : memory_(memory) {}

    Observer* begin_launch(const Launch& launch) override {
        Facts& facts = facts_.try_emplace(launch.kernel, *launch.kernel).first->second;
        Observer& watcher = watcher_.emplace(launch, memory_, facts);
        return watcher.interests() != 0 || watcher.following() ? &watcher : nullptr;
    }
    void end_launch(const Launch& /*launch*/, const LaunchReport& /*counts*/, Findings& findings) override {
        watcher_->report(findings);
    }

private:
    const GlobalMemory& memory_;
    std::map<const Kernel*, Facts> facts_;
    std::optional<Watcher> watcher_;
};

}  // namespace warpchalk
