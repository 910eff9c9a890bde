#include "gui/model/threads/grid_shape.hpp"

#include <cmath>

namespace warpchalk::gui {
namespace {

constexpr u64 most_slices = 256;
constexpr u64 longest_side = 8192;

Tiling in_its_shape(Dim3 extent, Point pitch, float gap) {
    const auto across = extent.z <= 3 ? extent.z : static_cast<u64>(std::ceil(std::sqrt(extent.z)));
    return {extent.count(), extent.x, extent.y, across, pitch, gap};
}

Tiling wrapped(u64 count, u64 columns, Point pitch) {
    columns = std::clamp<u64>(columns, 1, count);
    return {count, columns, (count + columns - 1) / columns, 1, pitch};
}

// In a block of one dimension, each row is a warp where that makes no tower.
Tiling thread_tiling(Dim3 block, u32 warp_size) {
    if (block.count() != block.x) return in_its_shape(block, {1, 1}, 0.5F);
    u64 columns = warp_size;
    while (block.x > 2 * columns * columns) columns *= 2;
    return wrapped(block.x, columns, {1, 1});
}

Tiling block_tiling(Dim3 grid, Point pitch, float aspect) {
    if (grid.count() != grid.x && grid.z <= most_slices && std::max(grid.x, grid.y) <= longest_side)
        return in_its_shape(grid, pitch, pitch.x * (0.15F + real(grid.x) * 0.03F));
    const float ideal = std::sqrt(real(grid.count()) * aspect * pitch.y / pitch.x);
    if (real(grid.count()) <= 1.6F * ideal) return wrapped(grid.count(), grid.count(), pitch);
    return wrapped(grid.count(), u64{1} << std::max(0L, std::lround(std::log2(ideal))), pitch);
}

Rect around(Rect one, Rect other) {
    const float x = std::min(one.x, other.x);
    const float y = std::min(one.y, other.y);
    return {x, y, std::max(one.right(), other.right()) - x, std::max(one.bottom(), other.bottom()) - y};
}

}  // namespace

Rect Tiling::slice(u64 index) const {
    const Point extent{real(columns) * pitch.x, real(rows) * pitch.y};
    const u64 down = index / slices_across;
    return {real(index % slices_across) * (extent.x + slice_gap), real(down) * (extent.y + slice_gap), extent.x,
            extent.y};
}

Rect Tiling::at(u64 index) const {
    const Rect corner = slice(index / (columns * rows));
    const u64 row = index / columns % rows;
    return {corner.x + real(index % columns) * pitch.x, corner.y + real(row) * pitch.y, pitch.x, pitch.y};
}

Point Tiling::size() const {
    return {slice(std::min(slices(), slices_across) - 1).right(), slice(slices() - 1).bottom()};
}

std::optional<u64> Tiling::index_at(Point point) const {
    if (!Rect{0, 0, size().x, size().y}.contains(point)) return std::nullopt;
    const Rect first = slice(0);
    const u64 which = static_cast<u64>(point.y / (first.h + slice_gap)) * slices_across +
                      static_cast<u64>(point.x / (first.w + slice_gap));
    const Rect within = slice(which);
    if (!within.contains(point)) return std::nullopt;
    const u64 index = (which * rows + static_cast<u64>((point.y - within.y) / pitch.y)) * columns +
                      static_cast<u64>((point.x - within.x) / pitch.x);
    return index < count ? std::optional(index) : std::nullopt;
}

GridShape::GridShape(Dim3 grid, Dim3 block, u32 warp_size, float aspect)
    : threads_(thread_tiling(block, warp_size)), warp_size_(warp_size) {
    const Point size = threads_.size();
    const float side = std::sqrt(size.x * size.y);
    padding_ = std::max(0.12F, 0.025F * side);
    title_height_ = std::max(0.5F, 0.12F * side);
    const bool labelled = warps() > 1 && threads_.columns <= warp_size && threads_.slices() == 1;
    label_width_ = labelled ? std::max(0.55F, 0.07F * size.x) : 0;
    // Half a padding on each side is the gap between blocks.
    blocks_ = block_tiling(grid, {size.x + 3 * padding_ + label_width_, size.y + 2 * padding_ + title_height_}, aspect);
}

Rect GridShape::block(u64 index) const {
    return blocks_.at(index).inset(padding_ / 2);
}

Rect GridShape::title(u64 index) const {
    return block(index).inset(padding_, 0).cut_top(title_height_);
}

Point GridShape::inside(u64 block_index) const {
    const Rect above = title(block_index);
    return {above.x, above.bottom()};
}

Rect GridShape::thread(ThreadId id) const {
    const Point corner = inside(id.block);
    const Rect place = threads_.at(id.thread);
    return {corner.x + place.x, corner.y + place.y, 1, 1};
}

Rect GridShape::warp(u64 block_index, u32 index) const {
    Rect box = thread({block_index, index * warp_size_});
    const auto end = static_cast<u32>(std::min<u64>(threads_.count, u64{index + 1} * warp_size_));
    for (u32 one = index * warp_size_ + 1; one < end; ++one) box = around(box, thread({block_index, one}));
    return box;
}

std::optional<ThreadId> GridShape::thread_at(Point point) const {
    const std::optional<u64> index = block_at(point);
    if (!index) return std::nullopt;
    const Point corner = inside(*index);
    const std::optional<u64> one = threads_.index_at({point.x - corner.x, point.y - corner.y});
    return one ? std::optional(ThreadId{*index, static_cast<u32>(*one)}) : std::nullopt;
}

Rect GridShape::sight(u32 level, ThreadId focus) const {
    if (level == 0) return whole();
    if (level == 1) return blocks_.at(focus.block);
    if (level == 3) return thread(focus).inset(-0.6F);
    Rect box = warp(focus.block, focus.thread / warp_size_).inset(-std::min(padding_ * 1.5F, 0.3F));
    box.w += label_width_;
    return box;
}

Rect between_sights(Rect from, Rect to, float share) {
    const float width = from.w * std::pow(to.w / from.w, share);
    const float left = std::abs(from.w - to.w) > 1e-3F * from.w ? (width - to.w) / (from.w - to.w) : 1 - share;
    return {to.x + (from.x - to.x) * left, to.y + (from.y - to.y) * left, width, to.h + (from.h - to.h) * left};
}

Rect with_aspect(Rect rect, float aspect) {
    return rect.w < rect.h * aspect ? rect.inset((rect.w - rect.h * aspect) / 2, 0) : rect.with_height(rect.w / aspect);
}

}  // namespace warpchalk::gui
