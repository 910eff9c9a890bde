// What a few blocks did, regenerated for the screen. Of a long run it holds only the stretch around one moment.
#pragma once

#include <map>
#include <vector>

#include "sim/explain/inspector.hpp"
#include "sim/replay/replay.hpp"

namespace warpchalk::gui {

struct WarpId {
    u64 block = 0;
    u32 warp = 0;
    auto operator<=>(const WarpId&) const = default;
};

// Both ends are included.
struct BlockRange {
    u64 first = 0;
    u64 last = 0;

    bool holds(u64 block) const { return block >= first && block <= last; }
    bool operator==(const BlockRange&) const = default;
};

struct LaneAccess {
    Address address = 0;
    const inspect::Array* array = nullptr;  // Null for an address that is near no array.
    u32 lane = 0;
    bool faulted = false;
};

struct TracedAccess {
    Position position = 0;
    const SourceLine* where = nullptr;
    AccessKind kind = AccessKind::load;
    u32 width = 0;
    std::vector<LaneAccess> lanes;
    Pc pc = 0;
    u32 barriers = 0;  // That its warp had come to, since the trace began.
};

struct TracedDecision {
    Position position = 0;
    u64 instruction = 0;  // As in StepName.
    inspect::Decision decision;
};

struct WarpTrace {
    std::vector<TracedAccess> accesses;  // Those that count as steps.
    std::vector<TracedAccess> local_stores;
    std::vector<TracedDecision> decisions;
    LaneMask busy = 0;  // Lanes that make any access.
    Position first = 0;
    Position last = 0;
    u32 place = 0;  // Its block's, among those that are resident together.
    u32 barriers = 0;
    bool saw_start = false;
    bool saw_end = false;
};

struct TraceExtent {
    u32 launch = 0;
    BlockRange blocks;
    Position begin = 0;
    Position end = 0;
    bool whole_launch = false;
    bool operator==(const TraceExtent&) const = default;
};

struct Trace {
    TraceExtent extent;
    std::map<WarpId, WarpTrace> warps;

    // An empty one for a warp that made no step here.
    const WarpTrace& of(WarpId warp) const;
};

// A small launch is traced whole, whichever blocks are asked for.
TraceExtent trace_extent(const Replay& replay, u32 launch, BlockRange blocks, Position around);
Trace make_trace(Replay& replay, inspect::Inspector& inspector, const TraceExtent& extent);

// Those that were served and those that were refused.
std::vector<LaneAccess> lane_accesses(const StepAccess& access, const WarpView& warp, inspect::Inspector& inspector);

// All of the span if it is short enough to replay for a picture, and otherwise its part near the position.
Span stretch_around(Span span, Position around);

}  // namespace warpchalk::gui
