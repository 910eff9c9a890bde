// Which steps a trace shows.
#pragma once

#include <optional>
#include <vector>

#include "sim/replay/replay.hpp"

namespace warpchalk {

// Some blocks, warps, threads or launches: by their numbers, or one by its coordinates.
struct IndexChoice {
    u64 first = 0;
    u64 last = 0;
    std::optional<Dim3> coordinates;
};

// An empty list chooses all.
struct TraceSelection {
    std::vector<IndexChoice> launches;
    std::vector<IndexChoice> blocks;
    std::vector<IndexChoice> warps;  // Within each block.
    // Within each block; but where no block is chosen, numbers run through the grid, and coordinates are in block 0.
    std::vector<IndexChoice> threads;
    Unit unit = Unit::line;
    u64 first_step = 0;
    u64 most_steps = 100;  // 0 is no limit.
};

// A selection as it applies to one launch.
class LaunchSelection {
public:
    LaunchSelection(const TraceSelection& selection, const Launch& launch);

    // Every chosen thread lies in these blocks. Empty if none is chosen.
    const std::optional<Range>& blocks() const { return block_hull_; }
    LaneMask lanes(u64 block, u32 warp) const;
    // Where exactly one thread is chosen.
    std::optional<ThreadId> only_thread() const;

private:
    std::optional<Range> find_block_hull() const;

    const Launch& launch_;
    bool through_grid_;
    std::vector<Range> blocks_;
    std::vector<Range> warps_;
    std::vector<Range> threads_;
    std::optional<Range> block_hull_;
};

}  // namespace warpchalk
