// Claims what the blocks of a run touch. It ends the speculation at the first sign that it is wrong, before any byte
// moves.
#pragma once

#include <exception>

#include "sim/accelerate/cores/claims.hpp"
#include "sim/accelerate/cores/ordered_updates.hpp"
#include "sim/analysis/common/block_joiner.hpp"
#include "sim/analysis/common/guards.hpp"

namespace warpchalk {

struct Misspeculation : std::exception {};

class ClaimMonitor : public FaultGuard, public BlockJoiner {
public:
    ClaimMonitor(const GlobalMemory& memory, Claims& claims, const OrderedUpdates& updates)
        : FaultGuard(accesses | blocks), memory_(memory), claims_(claims), updates_(updates) {}

    void begin_run(u16 run) { run_ = run; }

    bool wants(const Region& region, AccessKind kind) const final;
    void on_access(const WarpView& warp, const WarpAccess& access) final;
    void on_uncounted(const WarpView& warp, const UncountedAccess& access) final;
    void on_unseen_read(Address address, u64 bytes) final;
    // The runs' output is put in order afterwards.
    void on_print() final {}
    void on_service() final { throw Misspeculation(); }
    // Unlike an analysis, it is told before the block runs.
    void on_whole_block(const TracedBlock& block) final;
    void on_block_start(const BlockEvent& block) final;

private:
    void give_up() override { throw Misspeculation(); }
    void claim(u32 allocation, u64 offset, u64 size, bool writes);
    void claim_bytes(Address address, u64 bytes, AccessKind kind);

    const GlobalMemory& memory_;
    Claims& claims_;
    const OrderedUpdates& updates_;
    u16 run_ = 0;
};

}  // namespace warpchalk
