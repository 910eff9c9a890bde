// Which elements of global memory a block brings into its shared arrays, found by following each loaded value.
// Not modelled: textures. A value that is made from two loads is put down to the first.
#pragma once

#include "sim/shapes/block_footprint.hpp"

namespace warpchalk::shapes {

// What a tile is given from one array, from its first store until the tile has been used and is filled anew.
struct Filling {
    const inspect::Array* tile = nullptr;
    const inspect::Array* array = nullptr;
    Position begin = 0;
    std::map<u64, u64> sources;  // For each element of the tile, that of the array.
    ElementSet loaded;           // Of the array.
};

struct BlockFillings {
    std::vector<Filling> fillings;  // In order.
    // By a tile's Array::begin, the elements that are ever given something that was not loaded, such as 0.
    std::map<Address, ElementSet> made_up;
    Position known_until = 0;  // A very long block is not followed to its end.
    BlockFootprint outputs;    // Its writes to global memory; empty unless it was followed to its end.
};

// It moves the replay.
BlockFillings tile_fillings(Replay& replay, inspect::Inspector& inspector, u32 launch, u64 block);

}  // namespace warpchalk::shapes
