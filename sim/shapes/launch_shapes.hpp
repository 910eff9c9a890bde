// The rows and layers of a launch's arrays. Where the evidence is missing or at odds, an array is a plain line.
#pragma once

#include "sim/shapes/block_footprint.hpp"
#include "sim/shapes/launch_indices.hpp"

namespace warpchalk::shapes {

struct Shape {
    u64 width = 0;       // From one row to the next, in elements; 0 for a plain line.
    u64 layer_rows = 0;  // 0 unless there are several layers.
    u64 padding = 0;     // The last so many of each row hold no data.
    bool is_declared = false;
};

class LaunchShapes {
public:
    // It keeps all three.
    LaunchShapes(Replay& replay, inspect::Inspector& inspector, const Launch& launch)
        : replay_(replay), inspector_(inspector), launch_(launch), indices_(inspector, launch) {}

    // From its extents; or else from its subscripts; or else, in a launch of several dimensions, from the rectangle
    // that the first block uses. It may move the replay.
    Shape shape(const inspect::Array& array);

private:
    Shape declared_shape(const inspect::Array& array) const;
    Shape inferred_shape(const inspect::Array& array);
    u64 pitch_in_use(const inspect::Array& array);
    u64 unused_columns(const inspect::Array& array, u64 width);
    const ElementSet& used_by_first_block(const inspect::Array& array);

    Replay& replay_;
    inspect::Inspector& inspector_;
    const Launch& launch_;
    LaunchIndices indices_;
    std::optional<BlockFootprint> first_block_;
    std::map<Address, Shape> known_;
};

bool is_flat(const Launch& launch);

}  // namespace warpchalk::shapes
