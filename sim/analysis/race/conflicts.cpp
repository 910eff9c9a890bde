#include "sim/analysis/race/conflicts.hpp"

#include <algorithm>

namespace warpchalk::race {

void Conflicts::add(const Conflict& pair, LaneMask earlier_lanes, LaneMask later_lanes) {
    const u32 one = pair.earlier.event.role.bits();
    const u32 other = pair.later.event.role.bits();
    const Key key{std::min(one, other), std::max(one, other), pair.region.begin, pair.same_value, pair.lapse.kind};
    const auto [place, added] = entries_.try_emplace(key, pair);
    Conflict& entry = place->second;
    if (!added && pair.reach() > entry.reach()) {
        entry.earlier = pair.earlier;
        entry.later = pair.later;
        entry.value = pair.value;
        entry.lapse = pair.lapse;
    }
    entry.only_same_index = entry.only_same_index && pair.only_same_index;
    entry.threads.add(pair.earlier.event.block, pair.earlier.event.warp, earlier_lanes);
    entry.threads.add(pair.later.event.block, pair.later.event.warp, later_lanes);
    ++pairs_added_;
}

}  // namespace warpchalk::race
