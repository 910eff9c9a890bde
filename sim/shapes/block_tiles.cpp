#include "sim/shapes/block_tiles.hpp"

#include <algorithm>
#include <array>

namespace warpchalk::shapes {
namespace {

using Place = std::array<u64, 3>;  // Column, row and layer.

// An array's elements as a box.
struct Lattice {
    Lattice(const inspect::Array& array, const Shape& shape) {
        const u64 count = std::max<u64>(array.bytes / array.element_size(1), 1);
        pitch = shape.width != 0 ? shape.width : count;
        const u64 rows = shape.layer_rows != 0 ? shape.layer_rows : std::max<u64>(count / pitch, 1);
        extents = {pitch - shape.padding, rows, std::max<u64>(count / pitch / rows, 1)};
    }

    Place place_of(u64 element) const {
        return {element % pitch, element / pitch % extents[1], element / pitch / extents[1]};
    }
    u64 element_at(const Place& place) const { return (place[2] * extents[1] + place[1]) * pitch + place[0]; }

    // The first and the last place along each axis. The set must not be empty.
    std::pair<Place, Place> bounds(const ElementSet& set) const {
        std::pair<Place, Place> found{place_of(set.runs().front().first), {}};
        for (const auto& [from, to] : set.runs()) {
            for (u64 element = from; element < to; ++element) {
                const Place place = place_of(element);
                for (std::size_t axis = 0; axis < place.size(); ++axis) {
                    found.first[axis] = std::min(found.first[axis], place[axis]);
                    found.second[axis] = std::max(found.second[axis], place[axis]);
                }
            }
        }
        return found;
    }

    u64 pitch = 1;
    Place extents{};
};

// The inputs that lie under some outputs. An input may be larger by a border, which has no outputs of its own.
ElementSet inputs_under(const ElementSet& written, const Lattice& output, const Lattice& input) {
    if (input.pitch == output.pitch && input.extents == output.extents) return written;
    Place border{};
    for (std::size_t axis = 0; axis < border.size(); ++axis) {
        if (input.extents[axis] - output.extents[axis] > output.extents[axis]) return {};
        border[axis] = (input.extents[axis] - output.extents[axis]) / 2;
    }
    std::vector<ElementSet::Run> runs;
    for (const auto& [from, to] : written.runs()) {
        for (u64 element = from; element < to; ++element) {
            const Place place = output.place_of(element);
            const u64 under = input.element_at({place[0] + border[0], place[1] + border[1], place[2] + border[2]});
            runs.emplace_back(under, under + 1);
        }
    }
    return ElementSet(std::move(runs));
}

// A matrix product's tile may cover its outputs too, but reaches far beyond them on one side.
bool is_rim(const ElementSet& loaded, const ElementSet& own, const Lattice& lattice) {
    constexpr u64 thin = 4;
    const auto [outer_first, outer_last] = lattice.bounds(loaded);
    const auto [first, last] = lattice.bounds(own);
    for (std::size_t axis = 0; axis < first.size(); ++axis) {
        const u64 before = first[axis] - outer_first[axis];
        const u64 after = outer_last[axis] - last[axis];
        const u64 widest = std::max(before, after);
        const bool meets_edge = outer_last[axis] + 1 == lattice.extents[axis] && before > after;
        if (before != after && widest > last[axis] - first[axis] &&
            !(meets_edge && widest <= thin && first[axis] > before))
            return false;
    }
    return true;
}

// The elements of a tile's source that lie under the block's outputs, if all that it loads makes a rim around them.
ElementSet own_inputs(const inspect::Array& array, const ElementSet& loaded, const BlockFootprint& outputs,
                      BlockTiles::ShapeOf shape_of) {
    const Lattice input(array, shape_of(array));
    for (const auto& [begin, output] : outputs) {
        if (output.written.empty()) continue;
        ElementSet own = inputs_under(output.written, {*output.array, shape_of(*output.array)}, input);
        if (!own.empty() && own.size() < loaded.size() && own.within(loaded).size() == own.size() &&
            is_rim(loaded, own, input))
            return own;
    }
    return {};
}

ElementSet halo_cells(const Filling& filling, const ElementSet& own, const ElementSet& made_up) {
    std::vector<ElementSet::Run> halo;
    for (const auto& [element, source] : filling.sources)
        if (!own.holds(source)) halo.emplace_back(element, element + 1);
    for (const auto& [from, to] : made_up.runs())
        for (u64 element = from; element < to; ++element)
            if (!filling.sources.contains(element)) halo.emplace_back(element, element + 1);
    return ElementSet(std::move(halo));
}

}  // namespace

BlockTiles::BlockTiles(Replay& replay, inspect::Inspector& inspector, const Launch& launch, u64 block,
                       ShapeOf shape_of) {
    if (launch.kernel->shared_arrays.empty()) return;
    BlockFillings found = tile_fillings(replay, inspector, launch.index, block);
    known_until_ = found.known_until;
    // A block that marches through a volume loads one plane after another, so the rim is that of all its fillings.
    using Route = std::pair<const inspect::Array*, const inspect::Array*>;
    std::map<Route, std::vector<ElementSet::Run>> loads;
    for (const Filling& filling : found.fillings) {
        std::vector<ElementSet::Run>& runs = loads[{filling.tile, filling.array}];
        runs.insert(runs.end(), filling.loaded.runs().begin(), filling.loaded.runs().end());
    }
    std::map<Route, ElementSet> owned;
    for (auto& [route, runs] : loads)
        owned[route] = own_inputs(*route.second, ElementSet(std::move(runs)), found.outputs, shape_of);
    for (const Filling& filling : found.fillings) {
        TileSource source{filling.tile, filling.array, filling.loaded};
        source.own = filling.loaded.within(owned[{filling.tile, filling.array}]);
        if (!source.own.empty())
            source.halo_in_tile = halo_cells(filling, source.own, found.made_up[filling.tile->begin]);
        sources_.emplace_back(filling.begin, std::move(source));
    }
}

std::vector<TileSource> BlockTiles::at(Position position) const {
    if (position > known_until_) return {};
    std::map<const inspect::Array*, Position> current;
    for (const auto& [begin, source] : sources_)
        if (begin <= position || !current.contains(source.tile)) current[source.tile] = begin;
    std::vector<TileSource> found;
    for (const auto& [begin, source] : sources_)
        if (current[source.tile] == begin) found.push_back(source);
    return found;
}

}  // namespace warpchalk::shapes
