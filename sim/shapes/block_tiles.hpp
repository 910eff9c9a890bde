// Where a block's shared tiles were loaded from, and which of their cells are halo.
#pragma once

#include "sim/base/function_ref.hpp"
#include "sim/shapes/launch_shapes.hpp"
#include "sim/shapes/tile_fillings.hpp"

namespace warpchalk::shapes {

struct TileSource {
    const inspect::Array* tile = nullptr;   // In shared memory.
    const inspect::Array* array = nullptr;  // In global or constant memory.
    ElementSet loaded;                      // Of `array`.
    // Those of `loaded` that lie under the block's own outputs; the rest are halo. Empty if the tile has no halo.
    ElementSet own;
    ElementSet halo_in_tile;  // Of `tile`, with the ghost cells that lie beyond the edge of `array`.

    bool is_halo(u64 element) const { return !own.empty() && loaded.holds(element) && !own.holds(element); }
};

class BlockTiles {
public:
    using ShapeOf = FunctionRef<Shape(const inspect::Array&)>;

    // It moves the replay.
    BlockTiles(Replay& replay, inspect::Inspector& inspector, const Launch& launch, u64 block, ShapeOf shape_of);

    // Each tile's filling that is under way or was last made, or else its first.
    std::vector<TileSource> at(Position position) const;

private:
    std::vector<std::pair<Position, TileSource>> sources_;  // With the first step of each, in order.
    Position known_until_ = 0;
};

}  // namespace warpchalk::shapes
