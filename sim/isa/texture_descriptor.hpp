// What a texture object is. Its handle is the device address of one of these, which the runtime writes into an
// ordinary allocation. A CUDA array is a pitched allocation. Not modelled: 3D, layered, cube and mipmapped textures.
#pragma once

#include <array>

#include "sim/base/types.hpp"

namespace warpchalk {

// Recordings hold these bytes, so the layout is fixed. The enumerators have the values of CUDA's own.
struct TextureDescriptor {
    enum class Channel : u8 { signed_integer, unsigned_integer, floating };
    enum class Addressing : u8 { wrap, clamp, mirror, border };
    static constexpr u32 live_signature = 0x5845'5443;

    u32 signature = live_signature;  // Tells a texture object from other memory.
    Channel channel = Channel::floating;
    u8 channel_bytes = 4;  // 1, 2 or 4.
    u8 channel_count = 1;  // 1, 2 or 4.
    u8 is_buffer = 0;      // cudaResourceTypeLinear: whole indices only, and zero outside.
    Address texels = 0;
    u64 pitch = 0;  // Bytes from one row to the next.
    u32 width = 0;  // In texels.
    u32 height = 1;
    std::array<Addressing, 2> addressing{Addressing::clamp, Addressing::clamp};
    u8 linear_filter = 0;
    u8 normalized_coordinates = 0;
    u8 normalized_reads = 0;  // cudaReadModeNormalizedFloat.
    std::array<u8, 11> reserved{};
    std::array<f32, 4> border{};
};
static_assert(sizeof(TextureDescriptor) == 64);

}  // namespace warpchalk
