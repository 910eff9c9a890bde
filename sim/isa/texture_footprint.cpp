#include "sim/isa/texture_footprint.hpp"

#include <algorithm>
#include <cmath>

#include "sim/isa/texture_cube.hpp"

namespace warpchalk {
namespace {

using Addressing = TextureDescriptor::Addressing;
using Shape = TextureDescriptor::Shape;

std::optional<s64> place_on_axis(s64 index, s64 size, Addressing addressing) {
    const auto modulo = [&](s64 period) { return (index % period + period) % period; };
    switch (addressing) {
        case Addressing::wrap:
            return modulo(size);
        case Addressing::mirror:
            return std::min(modulo(2 * size), 2 * size - 1 - modulo(2 * size));
        case Addressing::clamp:
            return std::clamp<s64>(index, 0, size - 1);
        case Addressing::next_face:
            return std::clamp<s64>(index, -1, size);
        default:
            return index >= 0 && index < size ? std::optional{index} : std::nullopt;
    }
}

// Only normalised coordinates wrap or mirror.
Addressing addressing_of(const TextureDescriptor& texture, u32 axis) {
    if (texture.is_buffer != 0) return Addressing::border;
    const Addressing asked = axis < 2 ? texture.addressing[axis] : texture.depth_addressing;
    if (asked == Addressing::next_face)
        return texture.is_cube() && texture.linear_filter != 0 ? asked : Addressing::clamp;
    return asked == Addressing::border || texture.normalized_coordinates != 0 ? asked : Addressing::clamp;
}

// Two neighbouring texels, and the weight of the second.
struct AxisSample {
    std::array<std::optional<s64>, 2> places;
    u32 weight = 0;
};

// A normalised coordinate keeps 21 bits of its fraction, or more in a level that is long. The depth that first
// earns a 22nd was measured only to lie between 2,200 and 2,303.
f64 coordinate_parts(const TextureDescriptor& texture) {
    const u32 side = std::max(texture.width, texture.height);
    const u32 depth = texture.shape == Shape::volume ? texture.last_slice + 1U : 1;
    if (side > (texture.level_count() > 1 ? 16'384U : 65'536U) || depth > 16'384) return 0x1p23;
    return side > 8'192 || depth > 2'250 ? 0x1p22 : 0x1p21;
}

f64 kept_of(const TextureDescriptor& texture, f64 coordinate) {
    if (std::isnan(coordinate) || std::abs(coordinate) < 0x1p-126) return 0;
    const f64 x = std::clamp(coordinate, -0x1p24, 0x1p24);
    const f64 parts = coordinate_parts(texture);
    return texture.normalized_coordinates != 0 ? std::floor(x * parts) / parts : x;
}

struct TexturePoint {
    f64 x = 0;
    f64 y = 0;
    f64 z = 0;
    s64 slice = 0;  // The layer or the face.
};

TexturePoint point_of(const TextureDescriptor& texture, const TextureLookup& lookup) {
    if (!texture.is_cube()) {
        const auto kept = [&](u32 axis) { return kept_of(texture, lookup.place[axis]); };
        return {kept(0), kept(1), kept(2), std::min<u32>(lookup.layer, texture.last_slice)};
    }
    constexpr u32 faces = TextureDescriptor::cube_faces;
    const CubePoint point = point_on_cube(lookup.place);
    const u32 layer = std::min(lookup.layer, texture.last_slice / faces);
    return {kept_of(texture, point.x), kept_of(texture, point.y), 0, layer * faces + point.face};
}

// A filter stops at the centre of a clamped edge's texel, and a gather does not.
AxisSample sample_axis(const TextureDescriptor& texture, u32 axis, f64 coordinate, bool gathers = false) {
    const s64 size = axis == 0 ? texture.width : axis == 1 ? texture.height : texture.last_slice + 1U;
    const Addressing addressing = addressing_of(texture, axis);
    f64 x = texture.normalized_coordinates != 0 ? coordinate * static_cast<f64>(size) : coordinate;
    if (texture.linear_filter == 0 && !gathers)
        return {{place_on_axis(static_cast<s64>(std::floor(x)), size, addressing)}};

    if (addressing == Addressing::clamp && !gathers) x = std::clamp(x, 0.5, static_cast<f64>(size) - 0.5);
    const f64 steps = std::floor(x * full_tap_weight + 0.5) - 0.5 * full_tap_weight;
    const f64 first = std::floor(steps / full_tap_weight);
    const auto index = static_cast<s64>(first);
    return {{place_on_axis(index, size, addressing), place_on_axis(index + 1, size, addressing)},
            static_cast<u32>(steps - first * full_tap_weight)};
}

u32 part_of(u32 share, u32 weight) {
    return (share * weight + full_tap_weight / 2) / full_tap_weight;
}

// Each split rounds one part, and the other makes up the whole.
std::array<u32, 4> split_over_square(u32 share, u32 x_weight, u32 y_weight) {
    const u32 right = part_of(share, x_weight);
    const u32 first = part_of(share - right, full_tap_weight - y_weight);
    const u32 last = part_of(right, y_weight);
    return {first, right - last, share - right - first, last};
}

// No texel lies diagonally beyond a cube's corner, so the other three share its weight.
void share_out_corner(TapSquare& square, u32 corner) {
    const u32 weight = square[corner].weight;
    const u32 third = (weight + 1) / 3;
    square[corner] = {};
    square[corner ^ 1U].weight += third;
    square[corner ^ 2U].weight += third;
    square[corner ^ 3U].weight += weight - 2 * third;
}

TapSquare cross_axes(const TextureDescriptor& texture, const AxisSample& x, const AxisSample& y,
                     std::optional<s64> slice, u32 share) {
    const std::array<u32, 4> weights = split_over_square(share, x.weight, y.weight);
    TapSquare square;
    std::optional<u32> corner;
    for (u32 tap = 0; tap < square.size(); ++tap) {
        square[tap] = {(tap % 2 == 0 || x.weight != 0) && (tap / 2 == 0 || y.weight != 0), weights[tap]};
        const auto& column = x.places[tap % 2];
        const auto& row = y.places[tap / 2];
        if (!column || !row || !slice) continue;
        std::optional<CubeTexel> texel = CubeTexel{*column, *row, *slice};
        if (texture.is_cube()) texel = folded_onto_cube(*texel, texture.width);
        if (texel) {
            square[tap].address = texture.row_address(static_cast<u64>(texel->row), static_cast<u64>(texel->face)) +
                                  static_cast<u64>(texel->column) * texture.texel_bytes();
        } else {
            corner = tap;
        }
    }
    if (corner) share_out_corner(square, *corner);
    return square;
}

void add_level(const TextureDescriptor& texture, const TextureLookup& lookup, u32 share, TextureFootprint& footprint) {
    const TexturePoint point = point_of(texture, lookup);
    const AxisSample x = sample_axis(texture, 0, point.x);
    const AxisSample y = texture.shape == Shape::lines ? AxisSample{{0}} : sample_axis(texture, 1, point.y);
    if (texture.shape != Shape::volume) return footprint.add(cross_axes(texture, x, y, point.slice, share));
    const AxisSample z = sample_axis(texture, 2, point.z);
    const u32 front = part_of(share, full_tap_weight - z.weight);
    footprint.add(cross_axes(texture, x, y, z.places[0], front));
    if (z.weight != 0) footprint.add(cross_axes(texture, x, y, z.places[1], share - front));
}

// In steps of a level.
u32 level_for(const TextureDescriptor& texture, f32 asked) {
    constexpr u32 steps = TextureDescriptor::steps_per_level;
    const f64 biased = std::trunc(std::isnan(asked) ? 0 : f64{asked} * steps) + texture.level_bias;
    const auto level = static_cast<u32>(std::clamp<f64>(biased, texture.lowest_level, texture.highest_level));
    return texture.blends_levels != 0 ? level : (level + steps / 2) / steps * steps;
}

}  // namespace

TextureFootprint footprint_at(std::span<const TextureDescriptor> levels, const TextureLookup& lookup) {
    static_assert(TextureDescriptor::steps_per_level == full_tap_weight);
    const TextureDescriptor& texture = levels.front();
    const u32 level = level_for(texture, lookup.level);
    const u32 larger = level / full_tap_weight;
    const u32 smaller_share = level % full_tap_weight;
    TextureFootprint footprint{.is_filtered = texture.linear_filter != 0 || texture.blends_levels != 0};
    add_level(levels[larger], lookup, full_tap_weight - smaller_share, footprint);
    if (smaller_share != 0) add_level(levels[larger + 1], lookup, smaller_share, footprint);
    return footprint;
}

TextureFootprint footprint_of_element(const TextureDescriptor& texture, s32 x, s32 y) {
    TextureFootprint footprint{.is_filtered = texture.linear_filter != 0};
    footprint.add(cross_axes(texture, {{place_on_axis(x, texture.width, addressing_of(texture, 0))}},
                             {{place_on_axis(y, std::max(texture.height, 1U), addressing_of(texture, 1))}}, 0,
                             full_tap_weight));
    return footprint;
}

TapSquare square_around(const TextureDescriptor& texture, f32 x, f32 y) {
    return cross_axes(texture, sample_axis(texture, 0, kept_of(texture, x), true),
                      sample_axis(texture, 1, kept_of(texture, y), true), 0, full_tap_weight);
}

}  // namespace warpchalk
