// Which texels a warp's lookups blend, and with which weights, as an H100's texture unit chooses them.
#pragma once

#include <array>
#include <span>

#include "sim/base/function_ref.hpp"
#include "sim/isa/vector/texels.hpp"

namespace warpchalk {

// A square for each slice of each level. Each lane's weights add up to the full one.
struct TextureFootprint {
    static constexpr u32 most_squares = 4;

    std::array<TextureTap, 4 * most_squares> taps;
    std::array<const TextureDescriptor*, most_squares> levels;
    u32 tap_count = 0;
    LaneMask lanes = 0;
    bool filters = false;  // If not, only the first tap counts, or in a gather each by itself.

    std::span<TextureTap> used_taps() { return std::span(taps).first(tap_count); }
};

// The registers that hold a warp's lookups.
struct TextureLookup {
    enum class Kind : u8 { by_place, by_index, gather };
    static constexpr f32 no_level = -32;  // What a lookup without one asks for.

    Kind kind = Kind::by_place;
    std::array<const f32*, 3> place{};  // In a cube, a direction. Whole numbers, if it is by index.
    const u32* layer = nullptr;
    const f32* level = nullptr;
    u32 dimensions = 3;  // The other coordinates are 0.
};

// Lanes that use the same levels share a footprint. A gather's is what a linear filter would blend.
void for_each_footprint(std::span<const TextureDescriptor> levels, const TextureLookup& lookup, LaneMask lanes,
                        FunctionRef<void(TextureFootprint&)> visit);

}  // namespace warpchalk
