// Where each block and thread of a launch lies on a map, in units of one thread, and what a zoom shows of it.
#pragma once

#include <optional>

#include "gui/model/base/geometry.hpp"
#include "sim/base/types.hpp"

namespace warpchalk::gui {

// Equal tiles in rows, with the slices of a third dimension side by side.
struct Tiling {
    u64 count = 1;
    u64 columns = 1;
    u64 rows = 1;  // Of a slice.
    u64 slices_across = 1;
    Point pitch{1, 1};
    float slice_gap = 0;

    u64 slices() const { return (count + columns * rows - 1) / (columns * rows); }
    Rect slice(u64 index) const;
    Rect at(u64 index) const;
    Point size() const;
    std::optional<u64> index_at(Point point) const;
};

class GridShape {
public:
    // A launch of one dimension is wrapped into rows, to about `aspect` times as wide as it is high.
    GridShape(Dim3 grid, Dim3 block, u32 warp_size, float aspect);
    GridShape() : GridShape({}, {}, 1, 1) {}

    const Tiling& blocks() const { return blocks_; }
    const Tiling& threads() const { return threads_; }
    u32 warp_size() const { return warp_size_; }
    u32 warps() const { return static_cast<u32>((threads_.count + warp_size_ - 1) / warp_size_); }

    Rect whole() const { return {0, 0, blocks_.size().x, blocks_.size().y}; }
    Rect block(u64 index) const;  // Its frame.
    Rect title(u64 index) const;
    Rect thread(ThreadId id) const;
    Rect warp(u64 block_index, u32 index) const;  // Around all its threads.
    float warp_label_width() const { return label_width_; }
    std::optional<u64> block_at(Point point) const { return blocks_.index_at(point); }
    std::optional<ThreadId> thread_at(Point point) const;

    // What a ZoomLevel shows, with this thread in sight.
    Rect sight(u32 level, ThreadId focus) const;

private:
    Point inside(u64 block_index) const;

    Tiling blocks_;
    Tiling threads_;
    u32 warp_size_;
    float padding_ = 0;
    float title_height_ = 0;
    float label_width_ = 0;
};

// Zooms at an even rate, about the one point that the two have in common.
Rect between_sights(Rect from, Rect to, float share);
// Widened or heightened about its centre.
Rect with_aspect(Rect rect, float aspect);

}  // namespace warpchalk::gui
