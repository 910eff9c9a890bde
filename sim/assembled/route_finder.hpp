// The way of one thread through the machine code: of all the ways, the one that best accounts for the stretches of PTX
// that it executed, and then the shortest. That picks an unrolled loop for as long as it has work, as the code does.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "sim/assembled/placement.hpp"

namespace warpchalk::assembled {

// One execution of a block.
struct Visit {
    u32 block = 0;
    u32 depth = 0;  // Of calls.
    u32 first = 0;  // The stretches that it accounts for, by their places in the thread's list.
    u32 last = 0;   // Just past them.
};

class RouteFinder {
public:
    // All must outlive it.
    RouteFinder(const MachineKernel& code, const MachineGraph& graph, const Placement& placement);

    // Each of `stretches` has copies. If the thread `exits`, so does its route.
    std::vector<Visit> find(std::span<const u32> stretches, bool exits);

private:
    using Cost = u64;

    // The blocks after one, up to and with one that is wanted. The cost is of all but the last.
    struct Leg {
        std::vector<u32> blocks;
        Cost cost = 0;
    };
    struct Arrival;
    class Search;

    void link_calls();
    const PlacedInstruction& last_of(u32 block) const;
    Cost length_of(u32 block) const;
    Cost cost_of_passing(u32 block) const;
    template <class IsWanted>
    std::vector<Leg> search(std::span<const u32> starts, const IsWanted& is_wanted, std::size_t most) const;
    const std::vector<Leg>& legs(u32 from, u32 stretch);
    std::vector<Leg> find_legs(u32 from, u32 stretch) const;
    void append(std::vector<Visit>& route, u32 block, u32 first, u32 last) const;

    const MachineKernel& code_;
    const MachineGraph& graph_;
    const Placement& placement_;
    std::vector<std::vector<u32>> ways_;              // By block: its successors, with those of calls and returns.
    std::vector<std::vector<u32>> subroutines_;       // By block: what it calls, where the PTX shows nothing of that.
    std::unordered_map<u64, std::vector<Leg>> legs_;  // By the block and the stretch.
    u32 longest_leap_ = 1;                            // The most stretches that one block accounts for.
};

}  // namespace warpchalk::assembled
