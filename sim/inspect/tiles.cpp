#include "sim/inspect/tiles.hpp"

#include <algorithm>

#include "sim/inspect/carved_arrays.hpp"

namespace warpchalk::inspect {
namespace {

// `centre = tile + RADIUS` is another way to subscript `tile`, and leaves it only a margin of its own.
bool skips_a_margin(const Array& pointer, const Array& parent) {
    constexpr u64 longest_margin = 32;
    const u64 skipped = pointer.begin - parent.begin;
    return skipped != 0 && pointer.element.name == parent.element.name && skipped * 4 <= pointer.bytes &&
           skipped / parent.element_size(1) < longest_margin;
}

std::vector<Array> carved_tiles(const Carving& carving) {
    std::map<Address, const CarvedArray*> by_start;
    for (const CarvedArray& carved : carving.arrays()) {
        if (carved.array.bytes == 0) continue;
        if (carved.parent && skips_a_margin(carved.array, carving.arrays()[*carved.parent].array)) continue;
        const CarvedArray*& first = by_start[carved.array.begin];
        // The name of the whole gives way to that of its first part, and so does that of raw bytes.
        const auto is_storage = [&] { return !first->parent || first->array.element.size <= 1; };
        if (first == nullptr || (carved.parent && is_storage())) first = &carved;
    }
    std::vector<Array> tiles;
    for (const auto& [begin, carved] : by_start) {
        if (!tiles.empty()) tiles.back().bytes = begin - tiles.back().begin;
        tiles.push_back(carved->array);
        const Array& whole = carving.arrays().front().array;
        tiles.back().bytes = whole.begin + whole.bytes - begin;
    }
    for (Array& tile : tiles) {
        u64 slice = tile.element_size(1);
        for (std::size_t axis = 1; axis < tile.extents.size(); ++axis) slice *= tile.extents[axis];
        if (slice == 0 || tile.bytes < slice) tile.extents.clear();
        if (tile.extents.empty()) continue;
        tile.extents.front() = tile.bytes / slice;
        tile.bytes = tile.extents.front() * slice;
    }
    return tiles;
}

// A single struct that holds arrays, and no union.
bool is_bundle(const Array& array) {
    const std::vector<Field>& fields = array.element.fields;
    const auto overlap = [](const Field& one, const Field& next) { return next.offset < one.offset + one.bytes(); };
    return !array.name.empty() && array.bytes / array.element_size(1) == 1 &&
           std::ranges::any_of(fields, [](const Field& field) { return !field.extents.empty(); }) &&
           std::ranges::adjacent_find(fields, overlap) == fields.end();
}

void add_with_fields_apart(const Array& array, std::vector<Array>& tiles) {
    if (!is_bundle(array)) return tiles.push_back(array);
    for (const Field& field : array.element.fields) {
        Array part = array;
        part.name += (array.scalar ? "." : "->") + field.name;
        part.begin = part.origin = array.begin + field.offset;
        part.bytes = field.bytes();
        part.element = field.type;
        part.extents = field.extents.size() > 1 ? field.extents : std::vector<u64>{};
        part.scalar = field.extents.empty();
        add_with_fields_apart(part, tiles);
    }
}

}  // namespace

std::vector<Array> tiles_of(ProgramSource& source, const Launch& launch, const Array& whole) {
    std::vector<Array> carved;
    if (whole.extents.empty() && !whole.scalar) carved = carved_tiles(Carving(source, launch, whole.id));
    const bool only_renamed =
        carved.size() == 1 && carved[0].element.name == whole.element.name && carved[0].extents.empty();
    if (carved.empty() || only_renamed) carved = {whole};
    std::vector<Array> tiles;
    for (const Array& array : carved) add_with_fields_apart(array, tiles);
    if (tiles.size() == 1 && tiles[0].name == whole.name) tiles.clear();
    return tiles;
}

const Array& tile_at(std::span<const Array> tiles, Address address) {
    const auto next = std::ranges::upper_bound(tiles, address, {}, &Array::begin);
    return next == tiles.begin() ? tiles.front() : *std::prev(next);
}

}  // namespace warpchalk::inspect
