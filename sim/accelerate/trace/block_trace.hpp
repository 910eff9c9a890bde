// What one block did, boiled down to what another block must do differently.
//
// Most of a block's work is the same in every block. A value that follows from the thread's index and the kernel's
// arguments is *fixed*. One that also has a stride with the block's index, alike in all lanes, is *affine*: in another
// block it differs by a *delta*. Any other *varies*. A trace has only the accesses and the instructions whose values
// vary, in the order in which they ran, with no branches and no barriers. Where a branch depended on a value that
// varies, a step checks that it would go the same way; comparisons and bounds of affine values are settled for the
// whole block by the limits of each delta. Shared memory that is reached through fixed addresses was found free of
// races once, and then its bytes merely move.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/accelerate/trace/trace_execution.hpp"

namespace warpchalk {

struct BlockTrace {
    // What a value gains with each block in x, y and z, modulo 2^64.
    using Strides = std::array<u64, 3>;

    struct Delta {
        // So that the difference of two deltas cannot wrap.
        static constexpr s64 farthest = s64{1} << 61;

        Strides strides{};
        s64 least = -farthest;
        s64 most = farthest;

        u64 between(Dim3 from, Dim3 to) const {
            return strides[0] * (u64{to.x} - from.x) + strides[1] * (u64{to.y} - from.y) +
                   strides[2] * (u64{to.z} - from.z);
        }
    };

    // The known accesses to one allocation that have one delta. Their cost depends on where in a line they fall.
    struct Base {
        using Request = std::tuple<u32, u32, u32>;  // Its counter, its pattern, and its first address within a line.

        Region region;
        u32 delta = 0;
        std::map<Request, u64> requests;  // How often each is made.
    };

    struct Turn {
        u32 warp = 0;
        u32 first_step = 0;
        u32 steps = 0;
    };

    struct Origin {
        u32 warp = 0;
        u32 instruction = 0;  // As in StepName.
    };

    // The release of a barrier or, if it has lanes, a `__syncwarp`.
    struct SyncPoint {
        u32 steps_before = 0;
        Origin origin;
        Pc pc = 0;
        u32 barrier = 0;
        LaneMask lanes = 0;
        LaneMask live = 0;
        std::array<u32, 32> masks{};
    };

    // How far its accesses move from one block to the next in x.
    u64 stride_of(std::size_t base) const { return deltas[bases[base].delta].strides[0]; }

    std::vector<TraceStep> steps;
    std::vector<Origin> origins;  // By step.
    std::vector<Turn> turns;
    std::vector<SyncPoint> sync_points;
    std::vector<Delta> deltas;  // From `block`'s coordinates.
    std::vector<Base> bases;    // The first stands for shared memory.
    u64 instructions = 0;       // That the block stands for.
    bool may_fail = false;      // A step may find that the block does not fit.

    Block block;                  // To play it on. Each warp has the fixed values that it needs after its frame.
    std::vector<Preset> presets;  // Those that vary.
    std::vector<std::pair<u32, Counts>> fixed_counts;  // By counter: of branches, and of known shared accesses.
    std::vector<u32> counters;                         // Those that the steps add to.

    // What steps point to, besides the kernel's own Ops.
    std::deque<Op> ops;
    std::deque<AccessPattern> patterns;
    std::vector<std::pair<Region, AccessKind>> other_accesses;  // To global and constant memory, in the recorded block.
};

}  // namespace warpchalk
