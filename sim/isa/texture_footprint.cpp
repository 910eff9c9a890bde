#include "sim/isa/texture_footprint.hpp"

#include <algorithm>
#include <cmath>

#include "sim/isa/texture_cube.hpp"
#include "sim/isa/vector/exchange.hpp"

namespace warpchalk {
namespace {

using Addressing = TextureDescriptor::Addressing;
using Shape = TextureDescriptor::Shape;

constexpr AxisSample first_place{};
alignas(64) constexpr ByLane<s32> whole_shares = [] {
    ByLane<s32> shares{};
    shares.fill(full_tap_weight);
    return shares;
}();

// Only normalised coordinates wrap or mirror.
Addressing addressing_of(const TextureDescriptor& texture, u32 axis) {
    if (texture.is_buffer != 0) return Addressing::border;
    const Addressing asked = axis < 2 ? texture.addressing[axis] : texture.depth_addressing;
    if (asked == Addressing::next_face)
        return texture.is_cube() && texture.linear_filter != 0 ? asked : Addressing::clamp;
    return asked == Addressing::border || texture.normalized_coordinates != 0 ? asked : Addressing::clamp;
}

// A normalised coordinate keeps 21 bits of its fraction, or more in a level that is long. The depth that first
// earns a 22nd was measured only to lie between 2,200 and 2,303.
f64 coordinate_parts(const TextureDescriptor& texture) {
    const u32 side = std::max(texture.width, texture.height);
    const u32 depth = texture.shape == Shape::volume ? texture.last_slice + 1U : 1;
    if (side > (texture.level_count() > 1 ? 16'384U : 65'536U) || depth > 16'384) return 0x1p23;
    return side > 8'192 || depth > 2'250 ? 0x1p22 : 0x1p21;
}

// A filter stops at the centre of a clamped edge's texel, and a gather does not.
TextureAxis axis_of(const TextureDescriptor& texture, u32 axis, TextureLookup::Kind kind) {
    const u32 size = axis == 0 ? texture.width : axis == 1 ? texture.height : texture.last_slice + 1U;
    const Addressing addressing = addressing_of(texture, axis);
    if (kind == TextureLookup::Kind::by_index) return {axis == 0 ? size : std::max(size, 1U), addressing};
    const bool filters = kind == TextureLookup::Kind::by_place && texture.linear_filter != 0;
    return {size, addressing, texture.normalized_coordinates != 0 ? coordinate_parts(texture) : 0,
            filters || kind == TextureLookup::Kind::gather, filters && addressing == Addressing::clamp};
}

// No texel lies diagonally beyond a cube's corner, so the other three share its weight.
void share_out_corner(TapSquare square, u32 corner, u32 lane) {
    const s32 weight = square[corner].weights[lane];
    const s32 third = (weight + 1) / 3;
    square[corner].read &= ~lane_bit(lane);
    square[corner].inside &= ~lane_bit(lane);
    square[corner ^ 1U].weights[lane] += third;
    square[corner ^ 2U].weights[lane] += third;
    square[corner ^ 3U].weights[lane] += weight - 2 * third;
}

void fold_onto_cube(const TextureDescriptor& texture, const std::array<const AxisSample*, 3>& axes, TapSquare square) {
    for (u32 tap = 0; tap < square.size(); ++tap) {
        for (const u32 lane : Lanes{square[tap].inside}) {
            const auto along = [&](u32 axis, u32 side) { return static_cast<s64>(axes[axis]->places[side][lane]); };
            if (const auto texel =
                    folded_onto_cube({along(0, tap % 2), along(1, tap / 2), along(2, 0)}, texture.width)) {
                square[tap].addresses[lane] =
                    texture.row_address(static_cast<u64>(texel->row), static_cast<u64>(texel->face)) +
                    static_cast<u64>(texel->column) * texture.texel_bytes();
            } else {
                share_out_corner(square, tap, lane);
            }
        }
    }
}

// On which face of which layer each lane's direction falls, and where.
void project_onto_cube(const TextureDescriptor& texture, const TextureLookup& lookup, LaneMask lanes,
                       std::array<ByLane<f64>, 2>& points, AxisSample& slices) {
    constexpr u32 faces = TextureDescriptor::cube_faces;
    points = {};
    for (const u32 lane : Lanes{lanes}) {
        const CubePoint point = point_on_cube({lookup.place[0][lane], lookup.place[1][lane], lookup.place[2][lane]});
        points[0][lane] = point.x;
        points[1][lane] = point.y;
        slices.places[0][lane] = std::min(lookup.layer[lane], texture.last_slice / faces) * faces + point.face;
    }
}

void add_level(const TextureDescriptor& texture, const TextureLookup& lookup, const ByLane<s32>& shares, LaneMask lanes,
               TextureFootprint& footprint) {
    std::array<AxisSample, 3> samples;
    std::array<const AxisSample*, 3> axes{&first_place, &first_place, &first_place};
    alignas(64) std::array<ByLane<f64>, 2> on_faces;
    const auto sample = [&](u32 axis) {
        using Kind = Coordinates::Kind;
        const Kind kind = lookup.kind == TextureLookup::Kind::by_index ? Kind::index : Kind::single;
        const Coordinates coordinates = texture.is_cube() ? Coordinates{on_faces[axis].data(), Kind::precise}
                                                          : Coordinates{lookup.place[axis], kind};
        const TextureAxis along = axis_of(texture, axis, lookup.kind);
        if (axis >= lookup.dimensions && !along.has_neighbour && along.size != 0) return;
        vectorized::sample_axis(along, coordinates, lanes, samples[axis]);
        if (lookup.kind == TextureLookup::Kind::gather) samples[axis].with_second = lanes;
        axes[axis] = &samples[axis];
    };
    if (texture.shape == Shape::volume) {
        sample(2);
    } else if (texture.is_cube() || texture.last_slice != 0) {
        axes[2] = &(samples[2] = first_place);
        for (const u32 lane : Lanes{lanes})
            samples[2].places[0][lane] = std::min<u32>(lookup.layer[lane], texture.last_slice);
        if (texture.is_cube()) project_onto_cube(texture, lookup, lanes, on_faces, samples[2]);
    }
    sample(0);
    if (texture.shape != Shape::lines) sample(1);

    for (u32 slice = 0; slice < 2 && lanes != 0; ++slice, lanes &= axes[2]->with_second) {
        const TapSquare square = std::span(footprint.taps).subspan(footprint.tap_count).first<4>();
        footprint.levels[footprint.tap_count / 4] = &texture;
        footprint.tap_count += 4;
        vectorized::cross_axes(texture, axes, slice, footprint.filters || texture.is_cube() ? &shares : nullptr, lanes,
                               square);
        if (texture.is_cube()) fold_onto_cube(texture, axes, square);
    }
}

// In steps of a level.
u32 level_for(const TextureDescriptor& texture, f32 asked) {
    constexpr u32 steps = TextureDescriptor::steps_per_level;
    const f64 biased = std::trunc(std::isnan(asked) ? 0 : f64{asked} * steps) + texture.level_bias;
    const auto level = static_cast<u32>(std::clamp<f64>(biased, texture.lowest_level, texture.highest_level));
    return texture.blends_levels != 0 ? level : (level + steps / 2) / steps * steps;
}

}  // namespace

void for_each_footprint(std::span<const TextureDescriptor> levels, const TextureLookup& lookup, LaneMask lanes,
                        FunctionRef<void(TextureFootprint&)> visit) {
    static_assert(TextureDescriptor::steps_per_level == full_tap_weight);
    const TextureDescriptor& texture = levels.front();
    const bool by_place = lookup.kind == TextureLookup::Kind::by_place;
    const bool gathers = lookup.kind == TextureLookup::Kind::gather;
    TextureFootprint footprint;
    footprint.filters =
        texture.can_filter() && (gathers || texture.linear_filter != 0 || (by_place && texture.blends_levels != 0));
    const auto finish = [&](LaneMask group) {
        footprint.lanes = group;
        if (!footprint.filters && !gathers) footprint.tap_count = 1;
        visit(footprint);
        footprint.tap_count = 0;
    };
    if (levels.size() == 1 || !by_place) {
        add_level(texture, lookup, whole_shares, lanes, footprint);
        return finish(lanes);
    }

    alignas(64) ByLane<u64> larger{};
    alignas(64) std::array<ByLane<s32>, 2> shares{};
    LaneMask between = 0;
    for (const u32 lane : Lanes{lanes}) {
        const u32 level = level_for(texture, lookup.level[lane]);
        larger[lane] = level / full_tap_weight;
        shares[1][lane] = static_cast<s32>(level % full_tap_weight);
        shares[0][lane] = s32{full_tap_weight} - shares[1][lane];
        if (shares[1][lane] != 0) between |= lane_bit(lane);
    }
    while (lanes != 0) {
        const auto level = static_cast<std::size_t>(larger[lowest_lane(lanes)]);
        const LaneMask group = vectorized::lanes_holding(larger.data(), level, lanes);
        add_level(levels[level], lookup, shares[0], group, footprint);
        if ((group & between) != 0) add_level(levels[level + 1], lookup, shares[1], group & between, footprint);
        finish(group);
        lanes &= ~group;
    }
}

}  // namespace warpchalk
