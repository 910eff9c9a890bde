// Operations that the lanes named in a mask perform together: shuffles, votes, `__syncwarp` and the like. As on sm_70
// and later, the lanes may come to them separately, and from different places in the code.
#pragma once

#include <array>

#include "sim/machine/execution.hpp"

namespace warpchalk {

// What the lanes bring.
struct Exchange {
    static constexpr u32 lanes = 32;

    // The first lanes that come set these to 0 for the others.
    alignas(64) std::array<u32, lanes> masks;
    alignas(64) std::array<u64, lanes> values;
    LaneMask present = 0;

    // Those that act with `lane`. It always acts with itself, even if its mask leaves it out.
    LaneMask partners(u32 lane) const { return (masks[lane] & present) | lane_bit(lane); }
};

// The `data` of such an Op.
struct Collective {
    enum class Brings : u8 { nothing, predicate, negated_predicate, cell32, cell64 };
    // Writes the results of one path's lanes. Only paths with the same `finish` act together.
    using Finish = void (*)(const Op& op, Registers registers, LaneMask lanes, const Exchange& exchange,
                            Execution& execution);

    Finish finish = nullptr;
    // The lanes whose values make a lane's results. Without it, all that its mask names.
    LaneMask (*sources)(const Op& op, Registers registers, u32 lane) = nullptr;
    Slot mask = 0;
    Brings brings = Brings::nothing;
    Slot value = 0;
    // Adds these lanes to the exchange, and gives those that their masks name.
    LaneMask (*bring)(const Collective& collective, Registers registers, LaneMask lanes, Exchange& exchange) = nullptr;
};

// The handler of every such Op.
void arrive_at_collective(const Op& op, Registers registers, LaneMask active, Execution& execution);
// Completes whatever no longer waits for anyone.
void complete_warp_syncs(Execution& execution);
// When nothing else in the warp can move, a path goes on without the lanes it waits for. False if none waits.
bool give_up_on_absent_lanes(Execution& execution);

}  // namespace warpchalk
