#include "gui/model/threads/array_maps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/session/phrases.hpp"
#include "gui/model/threads/array_part.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t most_array_maps = 9;
constexpr u64 most_copies = 4;
constexpr std::size_t most_odd_elsewhere = 96;

struct MapClaim {
    const inspect::Array* array = nullptr;
    const ArrayUse* use = nullptr;  // Null if the threads near the focus leave it alone.
    Need need = Need::idle;
};

class MapMaker {
public:
    MapMaker(const ThreadsScene& scene, const ArrayClaims& claims, const MapClaim& claim, u64 block)
        : scene_(scene),
          claims_(claims),
          use_(claim.use),
          block_(block),
          map_{.shown = shown_array(scene, *claim.array, use_ != nullptr ? use_->nearest : nullptr, block),
               .shape = shape_of(scene.session, *claim.array)},
          shown_(map_.shown),
          odd_(scene, shown_, map_.shape, block) {
        shown_.need = claim.need;
        shown_.likely_widths = likely_widths(scene.launch, shown_.count);
        if (!scene.session.question_open()) shown_.odd = odd_.counts();
    }

    ShownArray chip() && { return std::move(shown_); }

    ArrayMap make(ZoomLevel level, bool wide) && {
        map_.role = shown_.array.space == Space::shared ? ArrayMap::Role::shared
                    : shown_.written                    ? ArrayMap::Role::output
                                                        : ArrayMap::Role::input;
        map_.form = form_of(scene_.options, shown_, map_.shape);
        map_.form.wide = wide;
        map_.looked_at = is_looked_at(scene_.options, shown_);
        if (shown_.count > 0)
            map_.window = part_to_show(scene_, {shown_, map_.form, level, use_, claims_.tile_from(shown_.array)});
        lay_out();
        fill_cells(scene_, shown_, map_.cells);
        if (map_.form.channels != 0) colour_as_image(scene_, shown_, map_.window, map_.form.channels, map_.cells);
        const auto find_cell = [this](s64 index, u64 block) { return cell_at(index, block); };
        mark_cells(scene_, shown_, find_cell);
        claims_.mark_tiles(shown_, find_cell);
        if (shown_.count > 0) mark_odd_elements();
        for (const TracedAccess* access : scene_.line) light(*access);
        describe();
        return std::move(map_);
    }

private:
    void mark_odd_elements() {
        for (const OddSpot& spot : odd_.spots(map_.window)) {
            Cell& cell = *cell_at(shown_.first + static_cast<s64>(spot.element), block_);
            cell.odd = spot.kind;
            cell.odd_element = spot.element;
        }
        if (map_.window.whole() || shown_.odd.empty()) return;
        std::vector<OddSpot> all = odd_.spots(whole_window(map_.form));
        std::erase_if(all, [&](const OddSpot& spot) { return odd_.at(spot.element) != spot.kind; });
        const std::size_t stride = all.size() / most_odd_elsewhere + 1;
        for (std::size_t i = 0; i < all.size(); ++i) {
            if (i % stride == 0 || all[i].kind != all[i - 1].kind) map_.odd_elsewhere.push_back(all[i]);
        }
    }

    void lay_out() {
        const CellWindow& window = map_.window;
        const std::vector<CellTally> tallies =
            tally_window(scene_.touches(shown_.array), tally_query(scene_, shown_, block_), window);
        map_.cells.reserve(tallies.size());
        for (std::size_t i = 0; i < tallies.size() && window.element(i) < window.count; ++i) {
            const u64 element = window.element(i);
            const u64 padding = map_.shape.padding;
            map_.cells.push_back({.index = shown_.first + static_cast<s64>(element),
                                  .block = block_,
                                  .tally = tallies[i],
                                  .padding = padding > 0 && element % map_.shape.width + padding >= map_.shape.width});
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

    std::string size_words() const {
        const CellWindow& window = map_.window;
        if (map_.form.width == 0) return inspect::size_text(shown_.array);
        const u64 channels = std::max<u64>(1, map_.form.channels);
        std::string text = fmt::format("{} × {}", with_commas(window.height()), with_commas(window.width / channels));
        if (window.layer_rows != 0) text.insert(0, with_commas(window.all_layers()) + " × ");
        return channels > 1 ? fmt::format("{} × {}", text, channels) : text;
    }

    void describe() {
        const CellWindow& window = map_.window;
        const inspect::Array& array = shown_.array;
        const std::string size = size_words();
        const u64 fold = window.fold() / std::max<u64>(1, map_.form.channels);
        std::string extra = shown_.range;
        if (extra.empty() && fold > 1) extra = fmt::format("{} to a cell", with_commas(fold));
        if (extra.empty() && shown_.count > 0 && !window.whole()) extra = "a part";
        if (map_.form.channels != 0 && map_.form.width == 0) extra = "give the image a width";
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
    const ArrayClaims& claims_;
    const ArrayUse* use_;
    u64 block_;
    ArrayMap map_;
    ShownArray& shown_;
    OddElements odd_;
};

// The best claim comes first.
std::vector<MapClaim> map_claims(const ThreadsScene& scene, const ArrayClaims& needs,
                                 const std::vector<ArrayUse>& uses) {
    std::vector<MapClaim> claims;
    const auto claim = [&](const inspect::Array& array, const ArrayUse* use) {
        if (std::ranges::none_of(claims, [&](const MapClaim& one) { return same_array(*one.array, array); }))
            claims.push_back({&array, use, needs.need(array)});
    };
    for (const ArrayUse& use : uses) claim(*use.array, &use);
    for (const ArrayAccesses& touches : scene.log->arrays) {
        if (!scene.is_plumbing(*touches.array)) claim(*touches.array, nullptr);
    }
    for (const inspect::Array& array : named_arrays(scene.session)) claim(array, nullptr);
    std::ranges::stable_sort(claims, {}, &MapClaim::need);
    return claims;
}

}  // namespace

bool has_matrices(const Session& session) {
    if (!show_options(session.show).images.empty()) return true;
    const auto is_matrix = [&](const inspect::Array& array) { return shape_of(session, array).width > 0; };
    if (std::ranges::any_of(named_arrays(session), is_matrix)) return true;
    const std::shared_ptr<const AccessLog> near = traced_touches(*session.run, session.moment.trace(*session.run));
    return std::ranges::any_of(near->arrays, [&](const ArrayAccesses& touches) { return is_matrix(*touches.array); });
}

ArrayMaps array_maps(const ThreadsScene& scene, ZoomLevel level) {
    const std::vector<ArrayUse> uses = array_uses(scene);
    const ArrayClaims needs(scene);
    std::vector<MapClaim> claims = map_claims(scene, needs, uses);
    ArrayMaps result;
    for (; !claims.empty() && (claims.size() > most_array_maps || claims.back().need == Need::hidden);
         claims.pop_back())
        result.left_out.insert(result.left_out.begin(),
                               MapMaker(scene, needs, claims.back(), scene.focus.block).chip());
    // The order of declaration does not change from step to step, as that of use may in a long run.
    std::ranges::stable_sort(claims, {}, [](const MapClaim& claim) {
        return std::tuple(claim.array->space, claim.array->id, claim.array->begin);
    });

    const auto is_shared = [](const MapClaim& claim) { return claim.array->space == Space::shared; };
    const u64 blocks = scene.launch.grid.count();
    const bool each_copy = level == ZoomLevel::grid && scene.trace.extent.whole_launch &&
                           blocks * static_cast<u64>(std::ranges::count_if(claims, is_shared)) <= most_copies;
    const bool wide = is_flat(scene.launch) && !has_matrices(scene.session);
    for (const MapClaim& claim : claims) {
        const BlockRange owners = each_copy && is_shared(claim) ? BlockRange{0, blocks - 1}
                                                                : BlockRange{scene.focus.block, scene.focus.block};
        for (u64 block = owners.first; block <= owners.last; ++block)
            result.maps.push_back(MapMaker(scene, needs, claim, block).make(level, wide));
    }
    return result;
}

}  // namespace warpchalk::gui
