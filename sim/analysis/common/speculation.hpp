// All that the shortcuts ask of an analysis. An Observer that is not also a Speculation is sent just what the
// interpreter sends: a launch that it watches for more than `faults` takes no shortcut that skips or reorders events.
#pragma once

#include <memory>

#include "sim/analysis/common/repeatable.hpp"
#include "sim/base/function_ref.hpp"
#include "sim/machine/global_memory.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk {

class Speculation {
public:
    virtual ~Speculation() = default;

    // Rises with whatever may become a finding. Where it rises, or a `faults` event is sent, shortcuts give way.
    virtual u64 evidence() const = 0;

    // A block that follows the trace of a clean one sends no events, unless the observer asks for `accesses` and
    // `can_defer` each global access that it wants. Those come once the block has run, and with them only the block's
    // start and end, its barriers' releases and its `__syncwarp`s. `replaced` is laid out as `access.values`.
    // Both it and `access` last until the block's end has been sent.
    virtual bool can_defer(const WarpAccess& /*access*/) const { return false; }
    virtual void on_deferred(const WarpView& /*warp*/, const WarpAccess& /*access*/, const std::byte* /*replaced*/) {}

    // An observer, again a Speculation, for runs of later blocks on another core. All runs are undone if one writes a
    // word that another touches, or that `list_touched` names, or if a fork has evidence. Otherwise each fork commits.
    virtual std::unique_ptr<Observer> fork() = 0;
    using TouchVisitor = FunctionRef<void(Address address, u64 size, bool written)>;
    virtual void list_touched(TouchVisitor /*visit*/) {}
    virtual void begin_run() {}
    virtual void commit() {}
};

// For a Watcher of EachLaunch that judges each block by its control flow alone, and has an `evidence()`.
template <class Watcher>
class ControlFlowOnly final : public Watcher, public Speculation, public Repeatable {
public:
    ControlFlowOnly(const Launch& launch, const GlobalMemory& memory)
        : Watcher(launch, memory), launch_(launch), memory_(memory) {}

    u64 evidence() const override { return Watcher::evidence(); }
    std::unique_ptr<Observer> fork() override { return std::make_unique<ControlFlowOnly>(launch_, memory_); }

private:
    const Launch& launch_;
    const GlobalMemory& memory_;
};

}  // namespace warpchalk
