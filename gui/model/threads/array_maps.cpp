#include "gui/model/threads/array_maps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/session/phrases.hpp"
#include "gui/model/threads/threads_scene.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t most_array_maps = 9;
constexpr u64 most_copies = 4;
constexpr u64 most_cells_across = 48;
constexpr u64 most_line_cells = 2048;
// The most rows and columns of a matrix, by ZoomLevel.
constexpr std::array<u64, 4> closest_side{0, 32, 16, 8};

u64 divided_up(u64 value, u64 by) {
    return (value + by - 1) / by;
}

CellWindow whole_matrix(u64 count, u64 width) {
    CellWindow window{.count = count, .width = width};
    const u64 rows = window.all_rows();
    // Cells stay square where they can, and powers of two keep to the edges of blocks.
    const u64 fold =
        std::max(rows, width) <= 64 ? 1 : std::bit_ceil(divided_up(std::max(rows, width), most_cells_across));
    window.fold_rows = std::min(fold, std::bit_ceil(divided_up(rows, 4)));
    window.fold_columns = std::min(fold, std::bit_ceil(divided_up(width, 4)));
    window.rows = divided_up(rows, window.fold_rows);
    window.columns = divided_up(width, window.fold_columns);
    return window;
}

CellWindow whole_line(u64 count, bool wide) {
    const u64 fold = std::bit_ceil(divided_up(count, most_line_cells));
    const u64 cells = divided_up(count, fold);
    const u64 narrow = cells <= 64 ? 8 : cells <= 256 ? 16 : 32;
    const u64 columns = std::min(cells, !wide ? narrow : cells <= 256 ? 32 : cells <= 1024 ? 64 : 128);
    return {.count = count,
            .width = columns * fold,
            .rows = divided_up(cells, columns),
            .columns = columns,
            .fold_columns = fold};
}

// It moves in whole pages, so that it stays put from step to step.
CellWindow part_around(u64 count, u64 width, u64 element, u64 rows, u64 columns) {
    CellWindow window{.count = count, .width = width, .columns = std::min(columns, width)};
    window.rows = std::min(rows, window.all_rows());
    window.first_row = std::min(element / width / rows * rows, window.all_rows() - window.rows);
    window.first_column = std::min(element % width / columns * columns, width - window.columns);
    return window;
}

struct MapClaim {
    const inspect::Array* array = nullptr;
    const ArrayUse* use = nullptr;  // Null if the threads near the focus leave it alone.
};

class MapMaker {
public:
    MapMaker(const ThreadsScene& scene, const MapClaim& claim, const ArrayShape& shape, u64 block)
        : scene_(scene),
          use_(claim.use),
          block_(block),
          map_{.shown = shown_array(scene, *claim.array, use_ != nullptr ? use_->nearest : nullptr, block),
               .shape = shape},
          shown_(map_.shown) {}

    ArrayMap make(ZoomLevel level, bool wide) && {
        map_.role = shown_.array.space == Space::shared ? ArrayMap::Role::shared
                    : shown_.written                    ? ArrayMap::Role::output
                                                        : ArrayMap::Role::input;
        if (shown_.count > 0) map_.window = window_for(level, wide);
        lay_out();
        fill_cells(scene_, shown_, map_.cells);
        mark_cells(scene_, shown_, [this](s64 index, u64 block) { return cell_at(index, block); });
        for (const TracedAccess* access : scene_.line) light(*access);
        map_.likely_widths = likely_widths(scene_.launch, shown_.count);
        describe();
        return std::move(map_);
    }

private:
    // The chosen thread's nearest element, or else that of a thread beside it.
    u64 element_in_use() const {
        if (use_ == nullptr) return 0;
        const u32 wanted = scene_.moment.chosen.thread % scene_.moment.warp_size();
        s64 index = shown_.first;
        bool found = false;
        for (const LaneAccess& lane : use_->nearest->lanes) {
            if (lane.array != use_->array || (found && lane.lane > wanted)) continue;
            index = shown_.index_of(lane.address);
            found = true;
        }
        return std::min(static_cast<u64>(std::max<s64>(0, index - shown_.first)), shown_.count - 1);
    }

    // A warp may go along a row or down a column, and the part takes that shape.
    CellWindow part_of_warp(u64 width, u64 element) const {
        constexpr u64 fewest = 8;
        constexpr u64 most = 32;
        u64 rows = fewest / 2;
        u64 columns = fewest;
        if (shown_.count <= most * fewest) rows = columns = most;
        for (const LaneAccess& lane :
             use_ != nullptr ? std::span(use_->nearest->lanes) : std::span<const LaneAccess>{}) {
            if (lane.array != use_->array || lane.faulted) continue;
            const auto other = static_cast<u64>(shown_.index_of(lane.address) - shown_.first);
            while (rows < most && other / width / rows != element / width / rows) rows *= 2;
            while (columns < most && other % width / columns != element % width / columns) columns *= 2;
        }
        return part_around(shown_.count, width, element, rows, columns);
    }

    CellWindow window_for(ZoomLevel level, bool wide) {
        const u64 count = shown_.count;
        const u64 width = std::min(map_.shape.width, count);
        const auto pin = scene_.options.around.find(shown_.array.name);
        map_.pinned = pin != scene_.options.around.end() && pin->second < count;
        if (map_.pinned) level = std::max(level, width == 0 ? ZoomLevel::block : ZoomLevel::warp);
        if (level == ZoomLevel::grid) return width == 0 ? whole_line(count, wide) : whole_matrix(count, width);

        const u64 element = map_.pinned ? pin->second : element_in_use();
        const u64 side = closest_side[static_cast<std::size_t>(level)];
        if (width != 0 && level == ZoomLevel::warp && !map_.pinned) return part_of_warp(width, element);
        if (width != 0) return part_around(count, width, element, side, side);
        const u64 columns = std::min(count, wide ? std::max<u64>(side, 16) : std::min<u64>(side, 16));
        const u64 threads = std::clamp<u64>(std::bit_ceil(scene_.launch.block.count()), 64, 512);
        const u64 cells = level == ZoomLevel::block  ? (map_.pinned ? 128 : threads)
                          : level == ZoomLevel::warp ? 64
                                                     : 32;
        return part_around(count, columns, element, divided_up(cells, columns), columns);
    }

    void lay_out() {
        const CellWindow& window = map_.window;
        const std::vector<CellTally> tallies =
            tally_window(scene_.touches(shown_.array), tally_query(scene_, shown_, block_), window);
        map_.cells.reserve(tallies.size());
        for (std::size_t i = 0; i < tallies.size() && window.element(i) < window.count; ++i) {
            map_.cells.push_back(
                {.index = shown_.first + static_cast<s64>(window.element(i)), .block = block_, .tally = tallies[i]});
        }
    }

    Cell* cell_at(s64 index, u64 block) {
        if (!shown_.holds(index) || (shown_.array.space == Space::shared && block != block_)) return nullptr;
        const std::optional<u64> cell = map_.window.cell(static_cast<u64>(index - shown_.first));
        return cell && *cell < map_.cells.size() ? &map_.cells[*cell] : nullptr;
    }

    void light(const TracedAccess& access) {
        const Moment& moment = scene_.moment;
        const bool current = access.position == moment.position;
        const bool writing = access.kind != AccessKind::load;
        u32 refused = 0;
        for (const LaneAccess& lane : access.lanes) {
            if (lane.array == nullptr || !same_array(*lane.array, shown_.array)) continue;
            if (lane.faulted) {
                if (refused++ == 0) map_.overrun = "refused: " + element_text(lane, access.width);
                continue;
            }
            const s64 first = shown_.index_of(lane.address);
            for (s64 index = first; index <= shown_.index_of(lane.address + access.width - 1); ++index) {
                Cell* cell = cell_at(index, moment.warp.block);
                if (cell == nullptr) continue;
                if (current) cell->look = Cell::Look::current;
                if (current) cell->writing = writing;
                if (moment.chosen_lane() != lane.lane) continue;
                cell->chosen = true;
                if (index == first)
                    map_.links.push_back({static_cast<std::size_t>(cell - map_.cells.data()), writing, current});
            }
        }
        if (refused > 1) map_.overrun += fmt::format(" and {} more", refused - 1);
    }

    void describe() {
        const CellWindow& window = map_.window;
        const inspect::Array& array = shown_.array;
        const u64 slab = map_.shape.slab_rows;
        const std::string size = map_.shape.width == 0 ? inspect::size_text(array)
                                 : slab == 0
                                     ? fmt::format("{} × {}", with_commas(window.all_rows()), with_commas(window.width))
                                     : fmt::format("{} × {} × {}", window.all_rows() / slab, slab, window.width);
        std::string extra = shown_.range;
        if (extra.empty() && window.folded())
            extra = fmt::format("{} to a cell", with_commas(window.fold_rows * window.fold_columns));
        if (extra.empty() && map_.cells.size() < shown_.count) extra = "a part";
        const bool inferred = map_.shape.source == ArrayShape::Source::accesses;
        const std::string used = inferred ? size + " as used" : size;
        const std::string space(space_word(array.space));
        const std::string owner = array.space == Space::shared && scene_.launch.grid.count() > 1
                                      ? "shared, " + block_text(scene_.launch, block_)
                                      : space;
        const std::string more = extra.empty() ? "" : " · " + extra;
        map_.details = {home_text(scene_, array, block_) + " · " + used + more, owner + " · " + used + more,
                        owner + " · " + size + more};
        if (!shown_.range.empty()) map_.details.push_back(shown_.range);
        if (array.space != Space::global) map_.details.insert(map_.details.end(), {owner, space});
        map_.details.insert(map_.details.end(), {size + more, size});
    }

    const ThreadsScene& scene_;
    const ArrayUse* use_;
    u64 block_;
    ArrayMap map_;
    ShownArray& shown_;
};

// The best claim comes first.
std::vector<MapClaim> map_claims(const ThreadsScene& scene, const std::vector<ArrayUse>& uses) {
    std::vector<MapClaim> claims;
    const auto claim = [&](const inspect::Array& array, const ArrayUse* use) {
        if (std::ranges::none_of(claims, [&](const MapClaim& one) { return same_array(*one.array, array); }))
            claims.push_back({&array, use});
    };
    for (const ArrayUse& use : uses) claim(*use.array, &use);
    for (const ArrayAccesses& touches : scene.log->arrays) {
        if (!scene.is_plumbing(*touches.array)) claim(*touches.array, nullptr);
    }
    for (const inspect::Array& array : named_arrays(scene.session)) claim(array, nullptr);
    return claims;
}

}  // namespace

bool has_matrices(const Session& session) {
    const auto is_matrix = [&](const inspect::Array& array) { return shape_of(session, array).width > 0; };
    if (std::ranges::any_of(named_arrays(session), is_matrix)) return true;
    const std::shared_ptr<const AccessLog> near = traced_touches(*session.run, session.moment.trace(*session.run));
    return std::ranges::any_of(near->arrays, [&](const ArrayAccesses& touches) { return is_matrix(*touches.array); });
}

ArrayMaps array_maps(const ThreadsScene& scene, ZoomLevel level) {
    const std::vector<ArrayUse> uses = array_uses(scene);
    std::vector<MapClaim> claims = map_claims(scene, uses);
    ArrayMaps result;
    for (; claims.size() > most_array_maps; claims.pop_back())
        result.left_out.insert(result.left_out.begin(), inspect::array_title(*claims.back().array));
    // The order of declaration does not change from step to step, as that of use may in a long run.
    std::ranges::stable_sort(claims, {},
                             [](const MapClaim& claim) { return std::pair(claim.array->space, claim.array->id); });

    const auto is_shared = [](const MapClaim& claim) { return claim.array->space == Space::shared; };
    const u64 blocks = scene.launch.grid.count();
    const bool each_copy = level == ZoomLevel::grid && scene.trace.extent.whole_launch &&
                           blocks * static_cast<u64>(std::ranges::count_if(claims, is_shared)) <= most_copies;
    const bool wide = is_flat(scene.launch) && !has_matrices(scene.session);
    for (const MapClaim& claim : claims) {
        const ArrayShape shape = shape_of(scene.session, *claim.array);
        const BlockRange owners = each_copy && is_shared(claim) ? BlockRange{0, blocks - 1}
                                                                : BlockRange{scene.focus.block, scene.focus.block};
        for (u64 block = owners.first; block <= owners.last; ++block)
            result.maps.push_back(MapMaker(scene, claim, shape, block).make(level, wide));
    }
    return result;
}

}  // namespace warpchalk::gui
