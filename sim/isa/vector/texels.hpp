// An H100's texture unit for a whole warp, bit for bit: where a lookup falls, its weights, and their blend.
#pragma once

#include <array>
#include <span>

#include "sim/isa/formats/texture_descriptor.hpp"

namespace warpchalk {

inline constexpr u32 full_tap_weight = 256;

template <class T>
using ByLane = std::array<T, max_lanes>;

// One coordinate of each lane, aligned as a register.
struct Coordinates {
    enum class Kind : u8 { index, single, precise };  // s32, f32 or f64.

    const void* cells = nullptr;
    Kind kind = Kind::single;
};

struct TextureAxis {
    u32 size = 1;
    TextureDescriptor::Addressing addressing = TextureDescriptor::Addressing::clamp;
    f64 parts = 0;                  // Those that a normalised coordinate is cut into; 0 if it is not one.
    bool has_neighbour = false;     // A sample takes two texels.
    bool stops_at_centres = false;  // Of the first and the last texel.
};

// Two neighbouring texels, and the weight of the second. A place on the border is not a number.
struct AxisSample {
    alignas(64) std::array<ByLane<f64>, 2> places;
    alignas(64) ByLane<s32> weights;
    LaneMask with_second;
};

// One texel for each lane. A square is four of these: two rows of two neighbours.
struct TextureTap {
    alignas(64) ByLane<Address> addresses;
    alignas(64) ByLane<s32> weights;
    alignas(64) std::array<ByLane<s32>, 4> words;  // The texel's bytes.
    LaneMask read;                                 // A weight may still have been rounded to nothing.
    LaneMask inside;                               // Those that are read, and not on the border.
};
using TapSquare = std::span<TextureTap, 4>;

namespace vectorized {

void sample_axis(const TextureAxis& axis, Coordinates coordinates, LaneMask lanes, AxisSample& sample);

// The square in the first or the second slice of `axes[2]`, without its words. It has weights only if `shares` says
// what each lane has for both slices.
void cross_axes(const TextureDescriptor& texture, const std::array<const AxisSample*, 3>& axes, u32 slice,
                const ByLane<s32>* shares, LaneMask lanes, TapSquare square);

// Converts a channel of the first tap or, with `filters`, blends that of all: a lone one, or whole squares.
void blend(const TextureDescriptor& texture, std::span<const TextureTap> taps, bool filters, u32 channel,
           LaneMask lanes, s32* results);

}  // namespace vectorized
}  // namespace warpchalk
