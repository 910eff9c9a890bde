// The races of one launch, as data: one entry for each pair of roles on each array.
#pragma once

#include <map>
#include <tuple>

#include "sim/analysis/common/occurrence.hpp"
#include "sim/analysis/race/event.hpp"
#include "sim/machine/memory_access.hpp"

namespace warpchalk::race {

// How far apart two threads are.
enum class Reach : u8 { lanes, warps, blocks };

struct Side {
    Event event;
    u32 lane = 0;
    Address address = 0;
};

// What was left out, where something was done to order two accesses.
struct Lapse {
    enum class Kind : u8 {
        none,
        no_acquire,  // The later thread saw the earlier one's release, but with a relaxed access.
        // The earlier access is an asynchronous copy.
        awaited_by_another,
        group_left,
        not_committed,
        mbarrier_not_awaited,
        bulk_not_awaited,
        not_awaited,
    };

    Kind kind = Kind::none;
    u32 place = 0;  // Of the relaxed access or the wait, if there is one.

    bool is_of_copy() const { return kind > Kind::no_acquire; }
};

struct Conflict {
    // The first pair among those of the widest reach, in the order in which they ran.
    Side earlier;
    Side later;
    Region region;
    bool same_value = false;  // Both are stores, and of the same bytes.
    std::array<std::byte, max_access_width> value{};
    Lapse lapse;

    ThreadSet threads;
    bool only_same_index = true;  // In every pair, the two threads have the same index in their blocks.

    Reach reach() const {
        if (earlier.event.block != later.event.block) return Reach::blocks;
        return earlier.event.warp != later.event.warp ? Reach::warps : Reach::lanes;
    }
};

class Conflicts {
public:
    using Key = std::tuple<u32, u32, Address, bool, Lapse::Kind>;

    // `pair` is one of those between these lanes of its two events, and has no `threads`.
    void add(const Conflict& pair, LaneMask earlier_lanes, LaneMask later_lanes);

    // Lines that all race with each other make pairs by the square of their number. Once there are many, no more are
    // looked for between two places that harmful races have linked already. Passing them over counts as a pair.
    bool pass_over(Role one, Role other) {
        if (!are_settled(one, other)) return false;
        ++pairs_added_;
        return true;
    }
    bool are_settled(Role one, Role other) {
        if (entries_.size() < pairs_that_are_many) return false;
        const u32 root = root_of(one.place);
        return links_[one.place] != unlinked && root == root_of(other.place);
    }

    const std::map<Key, Conflict>& all() const { return entries_; }
    u64 pairs_added() const { return pairs_added_; }

private:
    static constexpr std::size_t pairs_that_are_many = 4096;
    static constexpr u32 unlinked = ~u32{0};

    u32 root_of(u32 place);

    std::map<Key, Conflict> entries_;
    std::vector<u32> links_;  // By place: another of its group, or at the root itself.
    u64 pairs_added_ = 0;
};

}  // namespace warpchalk::race
