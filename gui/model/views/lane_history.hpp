// Which lanes of each warp of a block ran each source line, in order. Of a long run, only the stretch around a moment.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "gui/model/run/run.hpp"

namespace warpchalk::gui {

// One line, as one set of lanes ran it.
struct LineTurn {
    const SourceLine* where = nullptr;
    Position first = 0;
    Position last = 0;
    Pc last_pc = 0;  // The same on each trip round a loop.
    u64 instructions = 0;
    LaneMask active = 0;
    LaneMask live = 0;
    LaneMask waiting = 0;  // Lanes that stand at a barrier meanwhile.

    u32 depth = 0;             // How many splits are open.
    LaneMask true_side = 0;    // Of the innermost of them.
    bool sides_known = false;  // Otherwise `true_side` is merely one of the two: that branch settled no condition.
    bool rejoins = false;      // Lanes that had parted run together again.
    LaneMask split_off = 0;    // If the lanes part at its end, those that go one way.
    bool opens_split = false;  // Not so if a loop that has lost lanes loses more.
    bool barrier = false;
    std::string condition;  // That it settles, if any.
    LaneMask held = 0;
};

struct BarrierWait {
    Position begin = 0;
    Position end = ~Position{0};
    LaneMask lanes = 0;
    u32 line = 0;

    bool covers(Position position) const { return position >= begin && position < end; }
};

struct LaneHistory {
    std::vector<LineTurn> rows;
    std::vector<BarrierWait> waits;
    Position finished = 0;  // 0 if it was not seen to.
    bool saw_start = false;
};

struct BlockHistory {
    u32 launch = 0;
    u64 block = 0;
    Span span;
    bool from_start = false;
    std::vector<LaneHistory> warps;
};

// The reference lasts until a few more have been asked for.
const BlockHistory& block_history(Run& run, const Launch& launch, u64 block, Position around);

// The rows from `begin` up to `end`: one as it is, or several trips folded into one.
struct RowGroup {
    std::size_t begin = 0;
    std::size_t end = 0;
    u64 trips = 0;  // 0 if it is not folded.
};

// The trip that holds row `current` stays open.
std::vector<RowGroup> fold_loops(std::span<const LineTurn> rows, std::size_t current);

}  // namespace warpchalk::gui
