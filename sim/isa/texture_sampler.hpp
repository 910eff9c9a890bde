// Converting and filtering texels as an H100's texture unit does, bit for bit. Not modelled: sRGB.
#pragma once

#include <array>

#include "sim/base/function_ref.hpp"
#include "sim/isa/texture_footprint.hpp"

namespace warpchalk {

// The bits of each channel.
using Texel = std::array<u32, 4>;
using TexelReader = FunctionRef<Texel(Address)>;

Texel blend(const TextureDescriptor& texture, const TextureFootprint& footprint, TexelReader read);
// One channel of each tap, counter-clockwise from the second row's first.
Texel gather(const TextureDescriptor& texture, const TapSquare& square, u32 channel, TexelReader read);

}  // namespace warpchalk
