// Addressing and filtering as an H100's texture unit does them, bit for bit. The exception is the filtering of signed
// 8-bit texels, which may be off by one part in 32,767. Not modelled: sRGB.
#pragma once

#include <array>
#include <optional>

#include "sim/isa/texture_descriptor.hpp"

namespace warpchalk {

// The bits of each channel.
using Texel = std::array<u32, 4>;

// The texels that one lookup blends.
struct Footprint {
    struct Tap {
        u32 weight = 0;                  // Out of 256.
        std::optional<Address> address;  // None on the border.
    };
    std::array<Tap, 4> taps;
};

// Whether the runtime could have written this.
bool is_valid(const TextureDescriptor& texture);

Footprint footprint_at(const TextureDescriptor& texture, f32 x, f32 y);
Footprint footprint_of_element(const TextureDescriptor& texture, s32 x, s32 y);

// `stored` has what lies at the address of each tap that has both an address and a weight.
Texel blend(const TextureDescriptor& texture, const Footprint& footprint, const std::array<Texel, 4>& stored);

}  // namespace warpchalk
