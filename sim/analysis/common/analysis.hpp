// An analysis watches a run and reports findings. It never steers.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/analysis/common/findings.hpp"
#include "sim/analysis/common/lookout.hpp"
#include "sim/machine/global_memory.hpp"
#include "sim/machine/observer.hpp"
#include "sim/model/recording.hpp"
#include "sim/model/report.hpp"
#include "sim/model/settings.hpp"

namespace warpchalk {

class Analysis {
public:
    Analysis() = default;
    virtual ~Analysis() = default;
    Analysis(const Analysis&) = delete;
    Analysis& operator=(const Analysis&) = delete;

    // After the event has taken effect, and before any launch that it makes. A CopyIn has its true address.
    virtual void on_host(const HostEvent& /*event*/, Findings& /*findings*/) {}
    // The observer is the analysis's own, and lives until `end_launch`. Null if it need not watch this launch.
    virtual Observer* begin_launch(const Launch& /*launch*/) { return nullptr; }
    // Also for a launch that was cut short.
    virtual void end_launch(const Launch& /*launch*/, const LaunchReport& /*counts*/, Findings& /*findings*/) {}

    // A launch that spins may be set aside while others begin and end. Unless this is true, those are watched by
    // another instance, which is told of no host events.
    virtual bool watches_several_launches() const { return false; }
    virtual void set_aside(const Launch& /*launch*/) {}

    // For an analysis of the replay as written, where that was not whole: what watches the real launch for it.
    virtual std::unique_ptr<Lookout> post_lookout(const Launch& /*launch*/) { return nullptr; }
};

// An analysis that remembers nothing from one launch to the next. Each launch gets a new `Watcher(launch, memory)`, an
// Observer, whose `report(findings)` is called at the end.
template <class Watcher>
class EachLaunch final : public Analysis {
public:
    explicit EachLaunch(const GlobalMemory& memory) : memory_(memory) {}

    Observer* begin_launch(const Launch& launch) override {
        Observer& watcher = watcher_.emplace(launch, memory_);
        return watcher.interests() != 0 || watcher.following() ? &watcher : nullptr;
    }
    void end_launch(const Launch& /*launch*/, const LaunchReport& /*counts*/, Findings& findings) override {
        watcher_->report(findings);
    }

private:
    const GlobalMemory& memory_;
    std::optional<Watcher> watcher_;
};

class AsWrittenChecks;

// In the order in which their findings are listed. Those that need the code as written go to `as_written`.
std::vector<std::unique_ptr<Analysis>> make_analyses(const Settings& settings, const GlobalMemory& memory,
                                                     AsWrittenChecks& as_written);

}  // namespace warpchalk
