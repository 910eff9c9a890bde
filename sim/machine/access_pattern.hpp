// The address patterns that a memory instruction has seen. Warp after warp, the lanes mostly have the same offsets from
// the first; then bounds, cost and the way to move the bytes are already known, and only the first address is new.
#pragma once

#include <array>
#include <bitset>
#include <memory>
#include <vector>

#include "sim/machine/observer.hpp"
#include "sim/machine/paged_bytes.hpp"
#include "sim/model/report.hpp"

namespace warpchalk {

struct alignas(64) AccessPattern {
    static constexpr u32 max_phases = 128;
    static constexpr u32 least_vector_lanes = 4;

    // The words that the lanes of one vector load, from the lowest on.
    struct Window {
        s32 offset = 0;  // In bytes from the first lane's address.
        u32 words = 0;   // 0 if a single vector cannot hold them all, or no lane is active.
    };

    std::array<s64, max_lanes> offsets{};  // From the first lane's address; 0 for an inactive lane.
    std::array<s32, max_lanes> narrow_offsets{};
    std::array<s32, max_lanes> words_in_window{};
    std::array<Window, max_lanes / least_vector_lanes> windows{};

    WarpAccess access;  // Its `first`, `cost` and `values` are those of the latest use.
    u32 first_lane = 0;
    bool regular = false;  // Its offsets are aligned and small: if not, it is never admitted.
    bool uniform = false;  // All lanes have one address.

    // The array that it last fell in. Its lowest byte may lie at any offset below `room`.
    u64 room = 0;
    PagedBytes* bytes = nullptr;  // Null for shared memory.
    u32 shared_offset = 0;
    u32 listeners = 0;  // As Execution::listeners_of gives them.
    Traffic Counts::* traffic = nullptr;

    // The cost depends only on where in a line the first address falls.
    u32 phase_mask = 0;
    std::bitset<max_phases> costed;
    std::array<AccessCost, max_phases> costs{};

    // Finds the array for this first address. False unless one array of global, constant or shared memory serves all.
    bool aim(Address first, const Execution& execution);
    void learn_cost(Address first, const Machine& machine);

    // A load of one global address costs the same whichever lanes take part.
    bool suits_any_lanes() const {
        return uniform && access.kind == AccessKind::load && access.region.space == Space::global;
    }
    void give_to(LaneMask lanes) {
        access.lanes = lanes;
        access.dense = access.distinct = lane_count(lanes) == 1;
        first_lane = lowest_lane(lanes);
        windows.fill({0, 1});
    }
};

// The local array that an instruction last fell in. Its lanes' places there come from data as a rule, and make no
// pattern.
struct LocalAim {
    Region region;      // Of no size until it is aimed.
    u32 start = 0;      // On each lane's stack.
    u32 listeners = 0;  // As Execution::listeners_of gives them.

    // False unless the address is in a local array.
    bool aim(Address address, AccessKind kind, const Execution& execution);
};

class PatternCache {
public:
    LocalAim local;

    AccessPattern* latest() const { return latest_; }

    // Makes the pattern that `matches` the latest; failing that, one that is to be learnt anew, and then gives false.
    template <class Matches>
    bool choose(const Matches& matches) {
        ++misses_in_a_row_;
        if (misses_in_a_row_ < misses_of_data || misses_in_a_row_ % misses_between_searches == 0) {
            for (const auto& pattern : patterns_) {
                if (pattern.get() == latest_ || !matches(*pattern)) continue;
                latest_ = pattern.get();
                misses_in_a_row_ = 0;
                return true;
            }
        }
        if (patterns_.size() < most_patterns) {
            replaced_ = patterns_.size();
            patterns_.push_back(std::make_unique<AccessPattern>());
        } else if (++misses_ % misses_in_one_place == 0) {
            replaced_ = (replaced_ + 1) % most_patterns;
        }
        latest_ = patterns_[replaced_].get();
        return false;
    }

    void forget_regions() {
        for (const auto& pattern : patterns_) pattern->room = 0;
        local = {};
    }

private:
    // Enough for the masks of a tree reduction, or the edges of a tile.
    static constexpr std::size_t most_patterns = 8;
    // Addresses that come from data never repeat, and should not drive out the patterns that do.
    static constexpr u32 misses_in_one_place = 16;
    // After so many in a row, a search seldom finds anything. The odd gap falls in with no cycle of warps.
    static constexpr u32 misses_of_data = 256;
    static constexpr u32 misses_between_searches = 7;

    AccessPattern* latest_ = nullptr;
    std::vector<std::unique_ptr<AccessPattern>> patterns_;
    std::size_t replaced_ = 0;
    u32 misses_ = 0;
    u32 misses_in_a_row_ = 0;
};

}  // namespace warpchalk
