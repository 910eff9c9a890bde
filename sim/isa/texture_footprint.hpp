// Which texels a lookup blends, and with which weights, as an H100's texture unit chooses them.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "sim/isa/texture_descriptor.hpp"

namespace warpchalk {

inline constexpr u32 full_tap_weight = 256;

struct TextureTap {
    bool is_read = false;  // Its weight may still have been rounded to nothing.
    u32 weight = 0;
    std::optional<Address> address;  // None on the border.
};

// Two rows of two neighbours.
using TapSquare = std::array<TextureTap, 4>;

// A square for each slice of each level. The weights add up to the full one.
struct TextureFootprint {
    std::array<TapSquare, 4> squares;
    u32 square_count = 0;
    bool is_filtered = false;

    void add(const TapSquare& square) { squares[square_count++] = square; }
};

struct TextureLookup {
    static constexpr f32 no_level = -32;  // What a lookup without one asks for.

    std::array<f32, 3> place{};  // In a cube, a direction.
    u32 layer = 0;
    f32 level = no_level;
};

TextureFootprint footprint_at(std::span<const TextureDescriptor> levels, const TextureLookup& lookup);
TextureFootprint footprint_of_element(const TextureDescriptor& texture, s32 x, s32 y);
// What a linear filter would blend in a plane.
TapSquare square_around(const TextureDescriptor& texture, f32 x, f32 y);

}  // namespace warpchalk
