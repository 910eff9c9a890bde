// What the warps of a grid poll while all of them spin: whether they wait for a write from outside, and to where.
#pragma once

#include <map>
#include <set>

#include "sim/model/access_cost.hpp"

namespace warpchalk {

// A stall is a moment at which every warp that can move has been spinning.
class Polls {
public:
    // False until the first stall, so that a kernel that gets on pays nothing.
    bool wanted() const { return wanted_; }
    void note(u64 block, u32 warp, u64 what_it_saw);
    void note(const Request& request);

    // True if the grid has long seen nothing new, although its registers may change: it may count its tries.
    bool stall(u64 spinning_warps, u64 executed);
    // The widths of what was polled in global memory, by address.
    const std::map<Address, u32>& places() const { return places_; }

private:
    bool wanted_ = false;
    std::map<Address, u32> places_;
    std::map<u64, u32> times_seen_;
    // These three are since the latest stall.
    std::set<std::pair<u64, u32>> warps_;
    bool saw_news_ = false;
    u32 most_times_seen_ = 0;
    u32 quiet_stalls_ = 0;
    u64 quiet_since_ = 0;
    u32 waits_in_vain_ = 0;
};

}  // namespace warpchalk
