// An analysis watches a run and reports findings. It never steers.
#pragma once

#include <memory>
#include <vector>

#include "sim/analysis/common/findings.hpp"
#include "sim/base/function_ref.hpp"
#include "sim/machine/global_memory.hpp"
#include "sim/machine/observer.hpp"
#include "sim/model/recording.hpp"
#include "sim/model/report.hpp"
#include "sim/model/settings.hpp"

namespace warpchalk {

// Watches a run of consecutive blocks with state of its own, so that the runs need not be executed in order.
class BlockObserver : public Observer {
public:
    using Observer::Observer;

    // Of one from `watch_apart`: the blocks that follow belong to another run.
    virtual void begin_run() {}
    // Hands what it saw to its analysis. Runs are committed in block order; one that is undone is never committed.
    virtual void commit() = 0;
};

class Analysis {
public:
    Analysis() = default;
    virtual ~Analysis() = default;
    Analysis(const Analysis&) = delete;
    Analysis& operator=(const Analysis&) = delete;

    // After the event has taken effect, and before any launch that it makes. A CopyIn has its true address.
    virtual void on_host(const HostEvent& /*event*/, Findings& /*findings*/) {}
    // Null if it need not watch this launch.
    virtual std::unique_ptr<BlockObserver> watch(const Launch& /*launch*/) { return nullptr; }
    // Observers for the rest of a launch's blocks, which run on this many cores at once. If two runs touch one word and
    // either writes it, or an observer has a suspicion, all of them are undone: so these need not gather evidence.
    virtual std::vector<std::unique_ptr<BlockObserver>> watch_apart(const Launch& launch, u32 cores);
    // The global memory whose use by the launch's blocks so far it would have to set against that of later blocks.
    using TouchVisitor = FunctionRef<void(Address address, u64 size, bool written)>;
    virtual void list_touched(TouchVisitor /*visit*/) {}
    // Also for a launch that was cut short.
    virtual void end_launch(const Launch& /*launch*/, const LaunchReport& /*counts*/, Findings& /*findings*/) {}
};

// In the order in which their findings are listed.
std::vector<std::unique_ptr<Analysis>> make_analyses(const Settings& settings, const GlobalMemory& memory);

}  // namespace warpchalk
