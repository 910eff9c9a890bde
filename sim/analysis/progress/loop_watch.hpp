// Shows that threads can never leave a loop, by seeing all that its exits depend on come round to the same values.
//
// It watches for an epoch, with what earlier epochs have taught it. An epoch proves nothing if it teaches something
// new.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "sim/analysis/progress/exit_slice.hpp"
#include "sim/analysis/progress/look_ahead.hpp"

namespace warpchalk {

// Four bytes of memory: (the block, or the thread of the grid, that owns them; their address / 4).
using MemoryWord = std::pair<u64, Address>;

// What some blocks have done in one epoch.
struct Epoch {
    std::set<MemoryWord> changed;
    std::map<std::pair<u64, u32>, LaneMask> moved;  // By block and warp.
};

class LoopWatch {
public:
    LoopWatch(const Kernel& kernel, const CodePaths& paths, const Loop& loop);

    void begin_epoch();
    // These are for all that the watched blocks do, in the loop or not.
    void on_access(const WarpView& warp, const WarpAccess& access, std::span<const MemoryWord> words);
    void on_service(const WarpView& warp);
    void on_executed(const WarpView& warp, Registers registers, const Executed& executed);

    // `alone`: no other block can run, now or later.
    std::optional<EndlessLoop> verdict(const Epoch& epoch, std::span<const Block> blocks, bool alone) const;
    bool waits_for_other_blocks() const { return polls_global_; }

private:
    struct Trips {
        std::array<u64, 64> first_state{};  // By lane.
        LaneMask begun = 0;
        LaneMask returned = 0;  // They have been in their first state again.
        LaneMask varied = 0;    // They have been in another.
    };

    // The instruction of the loop that is being executed, or that made the call.
    std::optional<Pc> place_of(const WarpView& warp) const;
    void note_comparison(const WarpView& warp, LaneMask lanes);
    void note_trip(Trips& trips, Registers registers, LaneMask lanes) const;
    SliceHints hints_learnt() const;
    bool accounts_for_all(const Epoch& epoch, std::span<const Block> blocks) const;

    const Kernel& kernel_;
    const CodePaths& paths_;
    const Loop& loop_;
    u32 function_;
    std::map<Slot, u8> cell_bytes_;
    SliceHints hints_;
    std::optional<ExitSlice> slice_;
    u64 low_bits_ = 0;
    bool uses_driver_ = false;
    bool polls_ = false;
    bool polls_global_ = false;

    // Of this epoch.
    std::map<std::pair<u64, u32>, Trips> trips_;  // By block and warp.
    std::set<Pc> met_equalities_;
    u64 distinguishing_bits_ = 0;  // The fewest low bits in which the sides of each test of equality differed.
    std::set<MemoryWord> words_read_;
    std::set<Address> arrays_read_;
    std::set<std::pair<Pc, Address>> arrays_written_;
};

}  // namespace warpchalk
