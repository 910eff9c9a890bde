#include "sim/analysis/race/conflicts.hpp"

#include <algorithm>

namespace warpchalk::race {

u32 Conflicts::root_of(u32 place) {
    if (place >= links_.size()) links_.resize(place + 1, unlinked);
    if (links_[place] == unlinked) return place;
    while (links_[place] != place) place = links_[place] = links_[links_[place]];
    return place;
}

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
    const Role earlier = pair.earlier.event.role;
    const Role later = pair.later.event.role;
    if (pair.same_value || earlier.seeds_swap || later.seeds_swap) return;
    const std::array roots{root_of(earlier.place), root_of(later.place)};
    links_[roots[0]] = links_[roots[1]] = std::min(roots[0], roots[1]);
}

}  // namespace warpchalk::race
