// What a texture or surface object is. Its handle is the device address of one of these, which the runtime writes
// into an ordinary allocation, followed by one for each smaller level of a mipmap. A CUDA array is a pitched
// allocation, whose slices, layers or faces follow one another.
#pragma once

#include <array>

#include "sim/base/types.hpp"

namespace warpchalk {

// Recordings hold these bytes, so the layout is fixed. Channels and addressing have the values of CUDA's own.
struct TextureDescriptor {
    enum class Channel : u8 { signed_integer, unsigned_integer, floating };
    enum class Addressing : u8 { wrap, clamp, mirror, border, next_face };
    // A plural has layers.
    enum class Shape : u8 { plane, line, volume, lines, planes, cube, cubes };
    // These tell an object from other memory.
    static constexpr u32 texture_signature = 0x5845'5443;
    static constexpr u32 surface_signature = 0x4652'5543;
    static constexpr u32 steps_per_level = 256;
    static constexpr u32 cube_faces = 6;

    u32 signature = texture_signature;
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
    Shape shape = Shape::plane;
    Addressing depth_addressing = Addressing::clamp;
    u8 blends_levels = 0;
    u16 last_slice = 0;  // Or layer, or face.
    // In steps of a level. No level beyond the highest is described.
    s16 level_bias = 0;
    u16 lowest_level = 0;
    u16 highest_level = 0;
    std::array<f32, 4> border{};

    u32 texel_bytes() const { return u32{channel_bytes} * channel_count; }
    u32 level_count() const { return (highest_level + steps_per_level - 1) / steps_per_level + 1; }
    bool can_filter() const { return channel == Channel::floating || normalized_reads != 0; }
    bool is_cube() const { return shape == Shape::cube || shape == Shape::cubes; }
    Address row_address(u64 row, u64 slice) const { return texels + (slice * height + row) * pitch; }
};
static_assert(sizeof(TextureDescriptor) == 64);

}  // namespace warpchalk
