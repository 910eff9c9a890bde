#include "gui/model/threads/array_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gui/model/threads/array_claims.hpp"
#include "gui/model/threads/array_shape.hpp"
#include "gui/model/threads/odd_elements.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t most_array_rows = 10;
constexpr s64 most_cells = 40;
constexpr s64 fewest_cells = 16;

class RowMaker {
public:
    RowMaker(const ThreadsScene& scene, const ArrayClaims& claims, const ArrayUse& use)
        : scene_(scene),
          claims_(claims),
          moment_(scene.moment),
          use_(use),
          row_{.shown = shown_array(scene, *use.array, use.nearest, scene.focus.block), .written = use.written},
          shown_(row_.shown),
          last_(shown_.first + static_cast<s64>(shown_.count) - 1),
          odd_(scene, shown_, shape_of(scene.session, *use.array), scene.focus.block) {
        shown_.need = claims.need(*use.array);
        shown_.likely_widths = likely_widths(scene.launch, shown_.count);
        if (!scene.session.question_open()) shown_.odd = odd_.counts();
    }

    ShownArray chip() && { return std::move(shown_); }

    ArrayRow make(BlockRange blocks, u32 threads, u32 first_lane) && {
        const u64 copies = blocks.last - blocks.first + 1;
        row_.per_block = shown_.array.space == Space::shared && copies > 1 && copies * shown_.count <= most_cells;
        if (!row_.per_block) blocks = {scene_.focus.block, scene_.focus.block};
        const std::set<s64> indices = use_.nearest != nullptr ? cells_to_show(threads, first_lane) : first_cells();
        for (u64 block = blocks.first; block <= blocks.last; ++block) lay_out(indices, block);
        fill_cells(scene_, shown_, row_.cells);
        // In a row, wires tell what the colours of a trail tell in a matrix.
        if (scene_.options.colouring == Colouring::step) {
            for (Cell& cell : row_.cells) cell.tint = {};
        }
        const auto find_cell = [this](s64 index, u64 block) { return cell_at(index, block); };
        mark_cells(scene_, shown_, find_cell);
        claims_.mark_tiles(shown_, find_cell);
        for (Cell& cell : row_.cells) {
            // A row has no room to outline a tile, but its halo is marked.
            if (cell.tile == Cell::Tile::own) cell.tile = Cell::Tile::none;
            if (cell.block == scene_.focus.block)
                cell.odd = std::max(cell.odd, odd_.at(static_cast<u64>(cell.index - shown_.first)));
        }
        for (const TracedAccess* access : scene_.line) link_lanes(*access);
        describe(static_cast<u64>(std::ranges::count_if(indices, [&](s64 index) { return shown_.holds(index); })));
        return std::move(row_);
    }

private:
    bool is_ours(const TracedAccess& access, const LaneAccess& lane) const {
        return lane.array == use_.array && (access.kind != AccessKind::load) == use_.written;
    }

    // The array, and as far beyond it as any access so far has strayed.
    std::pair<s64, s64> reach() const {
        s64 low = shown_.first;
        s64 high = last_;
        for (const auto& [id, warp] : scene_.trace.warps) {
            for (const TracedAccess& access : warp.accesses) {
                if (access.position > moment_.position) break;
                for (const LaneAccess& lane : access.lanes) {
                    if (!lane.faulted || !is_ours(access, lane)) continue;
                    low = std::min(low, shown_.index_of(lane.address));
                    high = std::max(high, shown_.index_of(lane.address));
                }
            }
        }
        return {low, high};
    }

    std::set<s64> first_cells() const {
        std::set<s64> wanted;
        for (s64 index = shown_.first; index <= last_ && std::ssize(wanted) < fewest_cells; ++index)
            wanted.insert(index);
        return wanted;
    }

    std::set<s64> cells_to_show(u32 threads, u32 first_lane) const {
        auto [low, high] = reach();
        std::set<s64> wanted;
        for (const LaneAccess& lane : use_.nearest->lanes) {
            if (lane.array == use_.array)
                wanted.insert(std::clamp(shown_.index_of(lane.address), low, std::max(low, high)));
        }
        const s64 span = *wanted.rbegin() - *wanted.begin() + 1;
        const s64 room = std::max<s64>(most_cells, threads);
        if (span > room) return wanted;
        if (high - low >= room) {
            // Cells lie in line with their threads where each has its own, and otherwise stay put from step to step.
            const s64 length = std::max({span, s64{threads}, fewest_cells});
            const bool one_each = wanted.size() == use_.nearest->lanes.size();
            const s64 ideal = one_each ? *wanted.begin() - first_lane - use_.nearest->lanes.front().lane
                                       : *wanted.begin() / length * length;
            low = std::clamp(std::clamp(ideal, *wanted.rbegin() - length + 1, *wanted.begin()), low, high - length + 1);
            high = low + length - 1;
        }
        for (s64 index = low; index <= high; ++index) wanted.insert(index);
        return wanted;
    }

    std::string label_of(s64 index) const {
        const std::vector<u64>& extents = shown_.array.extents;
        std::string label;
        for (std::size_t axis = extents.size(); axis > 1 && index >= 0; --axis) {
            const auto extent = static_cast<s64>(std::max<u64>(1, extents[axis - 1]));
            label.insert(0, fmt::format(",{}", index % extent));
            index /= extent;
        }
        return fmt::format("{}{}", index, label);
    }

    void lay_out(const std::set<s64>& wanted, u64 block) {
        const std::vector<s64> indices(wanted.begin(), wanted.end());
        if (indices.empty()) return;
        const auto element = [&](s64 index) { return static_cast<u64>(std::max<s64>(0, index - shown_.first)); };
        const auto cell_of = [&](u64 at) -> std::optional<u64> {
            const auto found = std::ranges::lower_bound(indices, shown_.first + static_cast<s64>(at));
            if (found == indices.end() || *found != shown_.first + static_cast<s64>(at)) return std::nullopt;
            return found - indices.begin();
        };
        const std::vector<CellTally> tallies =
            tally_cells(scene_.touches(shown_.array), tally_query(scene_, shown_, block), element(indices.front()),
                        element(indices.back()), indices.size(), cell_of);
        for (std::size_t i = 0; i < indices.size(); ++i) {
            row_.cells.push_back({.index = indices[i],
                                  .block = block,
                                  .label = label_of(indices[i]),
                                  .tally = tallies[i],
                                  .look = !shown_.holds(indices[i])               ? Cell::Look::outside
                                          : use_.written && tallies[i].writes > 0 ? Cell::Look::written
                                                                                  : Cell::Look::plain,
                                  .after_gap = i > 0 && indices[i - 1] + 1 != indices[i]});
        }
    }

    Cell* cell_at(s64 index, u64 block) {
        const bool shared = shown_.array.space == Space::shared;
        const auto found = std::ranges::find_if(
            row_.cells, [&](const Cell& cell) { return cell.index == index && (!shared || cell.block == block); });
        return found == row_.cells.end() ? nullptr : &*found;
    }

    void link_lanes(const TracedAccess& access) {
        const bool current = access.position == moment_.position;
        for (const LaneAccess& lane : access.lanes) {
            if (!is_ours(access, lane)) continue;
            bool linked = false;
            const s64 last = shown_.index_of(lane.address + access.width - 1);
            for (s64 index = shown_.index_of(lane.address); index <= last; ++index) {
                Cell* cell = cell_at(index, moment_.warp.block);
                if (cell == nullptr) continue;
                const auto place = static_cast<std::size_t>(cell - row_.cells.data());
                if (!std::exchange(linked, true))
                    row_.links.push_back({moment_.thread(lane.lane), place, lane.faulted, current});
                cell->chosen |= moment_.chosen_lane() == lane.lane;
                cell->writing = use_.written;
                if (current && !lane.faulted) cell->look = Cell::Look::current;
            }
        }
    }

    void describe(u64 cells_shown) {
        const inspect::Array& array = shown_.array;
        const std::string home =
            row_.per_block ? "shared memory, one for each block"
            : array.space == Space::local
                ? fmt::format("local memory of thread {}", index_text(moment_.chosen.thread, scene_.launch.block))
                : home_text(scene_, array, scene_.focus.block);
        row_.details = fmt::format("{} · {}", home, inspect::size_text(array));
        if (cells_shown < shown_.count) row_.details += fmt::format(" · {} shown", cells_shown);
        if (!shown_.range.empty()) row_.details += " · " + shown_.range;
    }

    const ThreadsScene& scene_;
    const ArrayClaims& claims_;
    const Moment& moment_;
    const ArrayUse& use_;
    ArrayRow row_;
    ShownArray& shown_;
    s64 last_;
    OddElements odd_;
};

}  // namespace

ArrayRows array_rows(const ThreadsScene& scene, BlockRange blocks, u32 threads, u32 first_lane) {
    std::vector<ArrayUse> uses = array_uses(scene);
    // Accesses to local memory are no steps, so these rows have no wires.
    for (const TracedAccess& store : scene.trace.of(scene.focus).local_stores) {
        const inspect::Array* array = store.lanes.empty() ? nullptr : store.lanes.front().array;
        if (array == nullptr || array->name.empty() || array->scalar) continue;
        if (std::ranges::count(uses, array, &ArrayUse::array) == 0) uses.push_back({.array = array, .written = true});
    }
    for (const inspect::Array& array : named_arrays(scene.session)) {
        const auto is_it = [&](const ArrayUse& use) { return same_array(*use.array, array); };
        if (is_listed(scene.options.pinned, inspect::array_title(array)) && std::ranges::none_of(uses, is_it))
            uses.push_back({.array = &array, .written = !array.read_only});
    }
    const ArrayClaims claims(scene);
    std::ranges::stable_sort(uses, {}, [&](const ArrayUse& use) { return claims.need(*use.array); });
    std::vector<std::size_t> ranks;
    ArrayRows rows;
    for (std::size_t rank = 0; rank < uses.size(); ++rank) {
        if (rank < most_array_rows && claims.need(*uses[rank].array) != Need::hidden) {
            ranks.push_back(rank);
        } else {
            rows.left_out.push_back(RowMaker(scene, claims, uses[rank]).chip());
        }
    }
    // Shared memory lies next to the threads that own it.
    std::ranges::stable_sort(ranks, {}, [&](std::size_t rank) {
        const ArrayUse& use = uses[rank];
        const bool near = use.array->space == Space::shared || use.array->space == Space::local;
        return std::tuple(place_in_order(scene.options, inspect::array_title(*use.array)), near != use.written,
                          use.first);
    });
    for (const std::size_t rank : ranks) {
        std::vector<ArrayRow>& side = uses[rank].written ? rows.written : rows.read;
        side.push_back(RowMaker(scene, claims, uses[rank]).make(blocks, threads, first_lane));
        side.back().rank = rank;
    }
    return rows;
}

}  // namespace warpchalk::gui
