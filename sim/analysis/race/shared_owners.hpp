// Shows cheaply that the shared accesses of a barrier interval cannot race: whatever is written has one owner, and no
// other thread touches it. A `__syncwarp` may hand it to another lane. Where this fails, the exact detector must judge.
#pragma once

#include <span>
#include <vector>

#include "sim/analysis/race/event.hpp"

namespace warpchalk::race {

struct LoggedAccess {
    static constexpr u32 dense = ~u32{0};

    LaneMask lanes = 0;
    u64 instruction = 0;
    Pc pc = 0;
    Role role;
    Time time = 0;
    Standing standing{};
    u32 first = 0;        // From the start of the shared window.
    u32 offsets = dense;  // Where its log has those of its lanes.
    u32 values = 0;       // Likewise.
    u8 warp = 0;
    u8 width = 0;
};

class SharedOwners {
public:
    explicit SharedOwners(const Launch& launch);

    // No order among the block's threads has changed in the interval, but by `__syncwarp`s of whole warps.
    bool keep_apart(std::span<const LoggedAccess> interval, const s32* offsets);

private:
    enum class Party : u8 { thread, warp };

    template <Party party>
    bool are_apart(std::span<const LoggedAccess> accesses);
    // Visits (a cell of `owners_`, the tag of the party that touches it). True if any visit was.
    template <Party party, class Visit>
    bool visit_cells(const LoggedAccess& access, const Visit& visit);
    void start_afresh(u32 cell_bytes);

    std::vector<u32> origins_;  // By array: what to take from `first` for a place in the block's memory.
    u32 bytes_ = 0;
    std::vector<u32> owners_;  // By cell. A tag counts only in its own generation, so nothing needs clearing.
    u32 generation_ = 0;
    u32 cell_bits_ = 0;
    const s32* offsets_ = nullptr;
    std::vector<LoggedAccess> by_warp_;
};

}  // namespace warpchalk::race
