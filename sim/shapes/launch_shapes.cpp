#include "sim/shapes/launch_shapes.hpp"

#include <algorithm>
#include <bit>

namespace warpchalk::shapes {

bool is_flat(const Launch& launch) {
    return launch.block.count() == launch.block.x && launch.grid.count() == launch.grid.x;
}

Shape LaunchShapes::shape(const inspect::Array& array) {
    if (array.scalar) return {};
    if (const auto known = known_.find(array.begin); known != known_.end()) return known->second;
    Shape found = array.extents.size() > 1 && array.extents.back() > 0 ? declared_shape(array) : inferred_shape(array);
    if (array.space == Space::shared && found.width != 0) found.padding = unused_columns(array, found.width);
    return known_[array.begin] = found;
}

Shape LaunchShapes::declared_shape(const inspect::Array& array) const {
    constexpr u64 most_stages = 4;
    const std::vector<u64>& extents = array.extents;
    const u64 width = extents.back();
    if (extents.size() > 2) return {width, extents[extents.size() - 2], array.row_padding.value_or(0), true};
    // `float tile[2][ROWS * COLUMNS]` holds two stages of a matrix.
    if (array.space == Space::shared && extents[0] <= most_stages) {
        const Dimensions inner = indices_.dimensions(array).value_or(Dimensions{});
        const u64 row = inner.row_bytes / array.element_size(1);
        if (inner.is_firm && row < width && width % row == 0) return {row, width / row};
    }
    return {width, 0, array.row_padding.value_or(0), true};
}

Shape LaunchShapes::inferred_shape(const inspect::Array& array) {
    const std::optional<Dimensions> found = array.element.size != 0 ? indices_.dimensions(array) : std::nullopt;
    if (!found) return {};
    const u64 count = array.bytes / array.element.size;
    const u64 width = found->row_bytes != 0 ? found->row_bytes / array.element.size : pitch_in_use(array);
    // A tile may be followed by a gap that aligns the next.
    const bool may_have_rest = array.space == Space::shared && found->is_firm;
    if (width <= 1 || count / width < 2 || (count % width != 0 && !may_have_rest)) return {};
    Shape shape{.width = width};
    const u64 layer = found->layer_bytes / array.element.size;
    if (layer != 0 && layer < count && count % layer == 0) shape.layer_rows = layer / width;
    if (found->used_columns != 0 && found->used_columns < width) shape.padding = width - found->used_columns;
    return shape;
}

u64 LaunchShapes::pitch_in_use(const inspect::Array& array) {
    if (launch_.block.y == 1 || array.space != Space::global) return 0;
    const std::vector<ElementSet::Run>& runs = used_by_first_block(array).runs();
    if (runs.size() < 2) return 0;
    const u64 pitch = runs[1].first - runs[0].first;
    const std::vector<CellBox> boxes = used_by_first_block(array).boxes(pitch);
    return boxes.size() == 1 && boxes[0].columns > 1 ? pitch : 0;
}

// Padding makes a row of a round length a little longer, so that a column lies in several banks.
u64 LaunchShapes::unused_columns(const inspect::Array& array, u64 width) {
    constexpr u64 round_length = 8;
    constexpr u64 longest_padding_bytes = 32;
    if (std::has_single_bit(width)) return 0;
    u64 used = 0;
    for (const CellBox& box : used_by_first_block(array).boxes(width)) used = std::max(used, box.column + box.columns);
    const u64 unused = width - used;
    const bool is_round = used % round_length == 0 || std::has_single_bit(used);
    return is_round && unused * 2 <= used && unused * array.element_size(1) <= longest_padding_bytes ? unused : 0;
}

const ElementSet& LaunchShapes::used_by_first_block(const inspect::Array& array) {
    if (!first_block_) first_block_ = block_footprint(replay_, inspector_, launch_.index, 0);
    return (*first_block_)[array.begin].used;
}

}  // namespace warpchalk::shapes
