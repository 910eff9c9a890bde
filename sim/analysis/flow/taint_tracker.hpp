// Follows values that may be garbage through registers, calls, shuffles and local memory, until they are used.
//
// Computing with a value is not yet a use, since the compiler computes both sides of a small `if` and then picks one.
// It is used when it decides a branch, forms an address, leaves the thread for memory, or is printed.
// Not modelled: `x * 0` and `x & 0` count as garbage, and a value made from two tainted ones remembers the first.
#pragma once

#include <array>
#include <memory>

#include "sim/analysis/common/occurrence.hpp"
#include "sim/analysis/flow/taint.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk {

// One warp instruction whose result is not to be trusted.
struct TaintSource {
    u32 subject = 0;                      // The caller's own.
    Occurrence occurrence;                // Its thread is the warp's first.
    std::array<u64, max_lanes> origin{};  // By lane, where the value came from: an address, or a lane.
};

struct TaintedUse {
    const TaintSource& source;
    u32 lane = 0;            // The one that first held the value.
    bool only_copy = false;  // It was stored just as it came.

    Occurrence occurrence() const {
        Occurrence one = source.occurrence;
        one.thread.thread += lane;
        return one;
    }
};

// Its interests must include `synchronisation`.
class TaintTracker : public Observer {
public:
    explicit TaintTracker(u32 interests);
    ~TaintTracker() override;

    void on_executed(const WarpView& warp, const Executed& executed) override;
    void on_warp_sync(const WarpView& warp, const WarpSync& sync) override;
    virtual void on_use(const WarpView& warp, const TaintedUse& use) = 0;

protected:
    // The result of the load or shuffle that is being executed is tainted in these lanes.
    void track(const WarpView& warp, LaneMask lanes, TaintSource source);
    // Likewise what a register held before the instruction. Call it just before `on_executed`.
    void track_operand(const WarpView& warp, LaneMask lanes, Slot slot, TaintSource source);

private:
    struct State;

    LaneTaints add_source(const WarpView& warp, LaneMask lanes, TaintSource source);

    std::unique_ptr<State> state_;
};

}  // namespace warpchalk
