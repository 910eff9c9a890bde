// The numbers in a warp's variables, one by one and lane by lane.
#pragma once

#include "gui/model/registers/warp_history.hpp"

namespace warpchalk::gui {

// A scalar variable, or one number within an array or a struct.
struct LaneNumber {
    std::string name;  // "acc[1][2]"
    inspect::ElementType type;
    u32 offset = 0;
    LaneMask known = 0;
    std::array<u64, max_lanes> bits{};
    LocalWrite writes;  // Where it lies in memory.
};

// Numbers that follow one another and are an array.
struct NumberArray {
    std::string name;  // "acc", "c_frag.x"
    std::vector<u64> extents;
    std::size_t first = 0;
    std::size_t count = 0;  // Of a long one, only its beginning.
};

struct LaneVariable {
    const ptx::DebugVariable* declared = nullptr;
    u32 depth = 0;  // Of its frame.
    u32 inline_depth = 0;
    std::vector<LaneNumber> numbers;
    std::vector<NumberArray> arrays;
};

// Those of the user's functions that the warp was in at `position`, the kernel's first. Each lane has them as of its
// own latest step. There are none in the optimised build. It moves the replay.
std::vector<LaneVariable> lane_variables(Run& run, const WarpHistory& history, Position position);

}  // namespace warpchalk::gui
