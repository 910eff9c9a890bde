// Shared memory is checked a barrier interval at a time. Its accesses are only logged, and most logs never reach the
// exact detector, since their threads keep apart.
#pragma once

#include <vector>

#include "sim/analysis/race/checker.hpp"
#include "sim/analysis/race/shared_owners.hpp"

namespace warpchalk::race {

// The shared memory of one resident block.
class SharedLog {
public:
    SharedLog(const Launch& launch, BlockOrder& order, SharedOwners& owners, Checker& checker)
        : launch_(launch), warp_size_(launch.machine().warp_size), order_(order), owners_(owners), checker_(checker) {}

    void add(const Event& event, const WarpAccess& access);
    // Checks what is logged. It must be called before the order among some of the block's threads changes, unless only
    // a warp's Standing does.
    void flush();
    // At a barrier of the whole block, or at its end.
    void end_interval() {
        if (!entries_.empty() || !shadow_.empty()) settle();
    }

private:
    static constexpr std::size_t most_entries = std::size_t{1} << 17;

    // A vector that does not pay for clearing what it adds.
    template <class T>
    struct Tape {
        std::vector<T> room;
        u32 size = 0;

        T* extend(u32 count) {
            size += count;
            if (size > room.size()) room.resize(std::max<std::size_t>(size, room.size() * 3 / 2));
            return &room[size - count];
        }
    };

    void check_entry(const LoggedAccess& entry);
    void settle();
    void forget_entries();

    const Launch& launch_;
    u32 warp_size_;
    BlockOrder& order_;
    SharedOwners& owners_;
    Checker& checker_;

    std::vector<LoggedAccess> entries_;
    Tape<std::byte> values_;
    Tape<s32> offsets_;
    u32 common_roles_ = ~u32{0};  // The bits that every entry's role has.

    Shadow shadow_;
    std::vector<std::byte> stored_;  // What the stores that the shadow holds have left in memory.
};

}  // namespace warpchalk::race
