// The signs that a block needs the interpreter.
#pragma once

#include <algorithm>

#include "sim/analysis/common/speculation.hpp"
#include "sim/machine/execution.hpp"

namespace warpchalk {

// Null if it has none.
inline Speculation* speculation_of(Observer* observer) {
    return dynamic_cast<Speculation*>(observer);
}

inline u64 evidence_in(const Execution& execution) {
    u64 total = 0;
    for (Observer* observer : execution.observers())
        if (const Speculation* speculation = speculation_of(observer)) total += speculation->evidence();
    return total;
}

inline bool follows_any(const Observer* observer) {
    return observer->following() || !observer->followed_anyway().empty();
}

inline bool is_followed(const Execution& execution) {
    return std::ranges::any_of(execution.observers(), follows_any);
}

// No shortcut survives a sign of a bug or a service, so an observer of only those misses none.
class FaultGuard : public Observer {
public:
    explicit FaultGuard(u32 interests) : Observer(interests | faults) {}

    void on_fault(const WarpView& /*warp*/, const MemoryFault& /*fault*/) final { give_up(); }
    void on_abort(const WarpView& /*warp*/, const Abort& /*abort*/) final { give_up(); }
    void on_misuse(const WarpView& /*warp*/, const Misuse& /*misuse*/) final { give_up(); }
    void on_absent_source(const WarpView& /*warp*/, LaneMask /*lanes*/, std::span<const u8> /*sources*/) final {
        give_up();
    }
    void on_zero_divisor(const WarpView& /*warp*/) final { give_up(); }
    void on_service() override { give_up(); }
    void on_unseen_read(Address /*address*/, u64 /*bytes*/) override { give_up(); }
    void on_print() override { give_up(); }

private:
    virtual void give_up() = 0;
};

}  // namespace warpchalk
