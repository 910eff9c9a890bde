// What one block did, boiled down to what another block must do differently.
//
// Most of a block's work is the same in every block: it follows from the thread's index and the kernel's arguments.
// Such a value is *fixed*; one that follows from the block's index or from memory *varies*. A script has only the
// instructions whose values vary, in the order in which they ran, with no branches and no barriers. Where a branch
// depended on a value that varies, a step checks that it would go the same way. Shared memory that is reached through
// fixed addresses was checked, counted and found free of races once, and from then on its bytes merely move.
#pragma once

#include <array>
#include <deque>
#include <utility>
#include <vector>

#include "sim/machine/execution.hpp"

namespace warpchalk {

struct BlockScript {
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
    struct Meeting {
        u32 steps_before = 0;
        Origin origin;
        Pc pc = 0;
        u32 barrier = 0;
        LaneMask lanes = 0;
        LaneMask live = 0;
        std::array<u32, 32> masks{};
    };

    std::vector<ScriptStep> steps;
    std::vector<Origin> origins;  // By step.
    std::vector<Turn> turns;
    std::vector<Meeting> meetings;
    u64 instructions = 0;  // That the block stands for.

    Block block;                  // To play it on. Each warp has the fixed values that it needs after its frame.
    std::vector<Preset> presets;  // Those that vary.
    std::vector<std::pair<u32, Counts>> fixed_counts;  // By counter: what the steps do not count themselves.
    std::vector<u32> counters;                         // Those that the steps add to.

    // What steps point to, besides the kernel's own Ops.
    std::deque<Op> ops;
    std::deque<AccessPattern> patterns;
};

}  // namespace warpchalk
