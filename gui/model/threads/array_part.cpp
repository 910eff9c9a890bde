#include "gui/model/threads/array_part.hpp"

#include <algorithm>
#include <utility>

namespace warpchalk::gui {
namespace {

// The most rows and columns of a matrix, by ZoomLevel.
constexpr std::array<u64, 4> closest_side{0, 32, 16, 8};
constexpr u64 longest_framed_side = 68;
constexpr u64 longest_framed_line = 1200;
constexpr u64 largest_tile_shown_whole = 4608;

std::optional<u64> number_for(const ByArray& numbers, const std::string& key) {
    const auto found = numbers.find(key);
    return found != numbers.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<u64> number_for_any(const ByArray& numbers, const std::string& key) {
    return numbers.contains(key) ? number_for(numbers, key) : number_for(numbers, "");
}

// The chosen thread's nearest element, or else that of a thread beside it.
u64 element_in_use(const ThreadsScene& scene, const PartRequest& request) {
    if (request.use == nullptr) return 0;
    const ShownArray& shown = request.shown;
    const u32 wanted = scene.moment.chosen.thread % scene.moment.warp_size();
    s64 index = shown.first;
    bool found = false;
    for (const LaneAccess& lane : request.use->nearest->lanes) {
        if (lane.array != request.use->array || (found && lane.lane > wanted)) continue;
        index = shown.index_of(lane.address);
        found = true;
    }
    return std::min(static_cast<u64>(std::max<s64>(0, index - shown.first)), shown.count - 1);
}

// It moves in whole pages, so that it stays put from step to step. A few more rows or columns are not cut off.
ElementBox page_around(const ArrayForm& form, u64 element, u64 rows, u64 columns) {
    const ElementPlace at = place_of(form, element);
    const u64 height = form.layer_rows != 0 ? form.layer_rows : (form.count + form.width - 1) / form.width;
    if (height <= rows + rows / 4) rows = height;
    if (form.width <= columns + columns / 4) columns = form.width;
    return {{at.layer - std::min<u64>(at.layer, 1), at.row / rows * rows, at.column / columns * columns},
            {3, rows, columns}};
}

// A warp may go along a row or down a column, and the part takes that shape.
ElementBox page_of_warp(const PartRequest& request, u64 element) {
    constexpr u64 fewest = 8;
    constexpr u64 most = 32;
    const ShownArray& shown = request.shown;
    const ElementPlace at = place_of(request.form, element);
    u64 rows = fewest / 2;
    u64 columns = fewest;
    if (shown.count <= most * fewest) rows = columns = most;
    for (const LaneAccess& lane :
         request.use != nullptr ? std::span(request.use->nearest->lanes) : std::span<const LaneAccess>{}) {
        if (lane.array != request.use->array || lane.faulted) continue;
        const ElementPlace other = place_of(request.form, static_cast<u64>(shown.index_of(lane.address) - shown.first));
        while (rows < most && other.row / rows != at.row / rows) rows *= 2;
        while (columns < most && other.column / columns != at.column / columns) columns *= 2;
    }
    return page_around(request.form, element, rows, columns);
}

CellWindow page_of_line(const ThreadsScene& scene, const ArrayForm& form, ZoomLevel level, u64 element, bool chosen) {
    const u64 side = closest_side[static_cast<std::size_t>(level)];
    const u64 columns = std::min(form.count, form.wide ? std::max<u64>(side, 16) : std::min<u64>(side, 16));
    const u64 threads = std::clamp<u64>(std::bit_ceil(scene.launch.block.count()), 64, 512);
    const u64 cells = level == ZoomLevel::block ? (chosen ? 128 : threads) : level == ZoomLevel::warp ? 64 : 32;
    CellWindow window{.count = form.count, .width = columns, .columns = columns};
    const u64 rows = (cells + columns - 1) / columns;
    window.rows = std::min(rows, window.all_rows());
    window.first_row = std::min(element / columns / rows * rows, window.all_rows() - window.rows);
    return window;
}

// All of a tile and its halo, with a rim of their surroundings; unless `page` has them, or they are too far apart.
CellWindow with_tile_in_sight(const ArrayForm& form, const ElementSet& tile, const CellWindow& page) {
    const std::vector<ElementSet::Run>& runs = tile.runs();
    const auto in_page = [&](const ElementSet::Run& run) { return page.cell(run.first) && page.cell(run.second - 1); };
    if (std::ranges::all_of(runs, in_page)) return page;
    if (form.width == 0) {
        const u64 length = runs.back().second - runs.front().first;
        return length > longest_framed_line ? page : window_at(form, {runs.front().first + length / 2, length + 128});
    }
    ElementPlace low = place_of(form, runs.front().first);
    ElementPlace high = low;
    for (const ElementSet::Run& run : runs) {
        for (u64 element = run.first; element < run.second; ++element) {
            const ElementPlace at = place_of(form, element);
            low = {std::min(low.layer, at.layer), std::min(low.row, at.row), std::min(low.column, at.column)};
            high = {std::max(high.layer, at.layer), std::max(high.row, at.row), std::max(high.column, at.column)};
        }
    }
    if (std::max(high.row - low.row, high.column - low.column) >= longest_framed_side) return page;
    constexpr u64 rim = 2;
    return window_over(
        form, {{low.layer, low.row - std::min(low.row, rim), low.column - std::min(low.column, rim)},
               {high.layer - low.layer + 1, high.row - low.row + 1 + 2 * rim, high.column - low.column + 1 + 2 * rim}});
}

}  // namespace

ArrayForm form_of(const ShowOptions& options, const ShownArray& shown, const ArrayShape& shape) {
    const std::string key = shown.key();
    ArrayForm form{shown.count, std::min(shape.width, shown.count), shape.slab_rows};
    // One for all arrays is meant for matrices alone.
    const u64 image =
        (form.width != 0 ? number_for_any(options.images, key) : number_for(options.images, key)).value_or(0);
    form.channels = image;
    // A layer of rows as short as a pixel is one row of a picture.
    if (form.layer_rows > 16 && form.width <= 4 && shape.source != ArrayShape::Source::chosen) {
        if (image != 0 && form.width >= 3) form.channels = form.width;
        form.width *= std::exchange(form.layer_rows, 0);
    }
    if (form.width != 0) form.layer_rows = number_for_any(options.heights, key).value_or(form.layer_rows);
    if (form.width == 0 || form.layer_rows >= (form.count + form.width - 1) / form.width) form.layer_rows = 0;
    return form;
}

bool is_looked_at(const ShowOptions& options, const ShownArray& shown) {
    return number_for(options.around, shown.key()).value_or(shown.count) < shown.count ||
           number_for_any(options.spans, shown.key());
}

CellWindow part_to_show(const ThreadsScene& scene, const PartRequest& request) {
    const ArrayForm& form = request.form;
    std::optional<u64> around = number_for(scene.options.around, request.shown.key());
    if (around >= form.count) around.reset();
    const u64 element = around ? *around : element_in_use(scene, request);
    if (const std::optional<u64> span = number_for_any(scene.options.spans, request.shown.key()))
        return window_at(form, {element, *span});
    if (form.channels != 0) return around ? window_at(form, {element, closest_side[2]}) : whole_window(form);

    const ZoomLevel level =
        around ? std::max(request.level, form.width == 0 ? ZoomLevel::block : ZoomLevel::warp) : request.level;
    const bool tile = request.shown.array.space == Space::shared && form.count <= largest_tile_shown_whole;
    if (level == ZoomLevel::grid || (level == ZoomLevel::block && tile && form.width != 0)) return whole_window(form);
    // Layers share the room.
    const bool halved = form.layer_rows != 0 && level == ZoomLevel::block && scene.launch.block.x <= 16;
    const u64 side = closest_side[static_cast<std::size_t>(level)] / (halved ? 2 : 1);
    const CellWindow page = form.width == 0 ? page_of_line(scene, form, level, element, around.has_value())
                            : level == ZoomLevel::warp && !around
                                ? window_over(form, page_of_warp(request, element))
                                : window_over(form, page_around(form, element, side, side));
    if (around || level != ZoomLevel::block || request.tile == nullptr) return page;
    const CellWindow framed = with_tile_in_sight(form, request.tile->loaded, page);
    const bool in_use_now = request.use != nullptr && request.use->nearest->position == scene.moment.position;
    return in_use_now && !framed.cell(element) ? page : framed;
}

}  // namespace warpchalk::gui
