#include "sim/isa/texture_sampler.hpp"

#include <cmath>

#include "sim/isa/float_format.hpp"
#include "sim/isa/integer_format.hpp"

namespace warpchalk {
namespace {

using Channel = TextureDescriptor::Channel;

// One channel of a tap.
struct WeightedBits {
    bool is_read = false;
    u32 weight = 0;
    u32 bits = 0;
};
using ChannelSquare = std::array<WeightedBits, 4>;

IntegerFormat integer_channel(const TextureDescriptor& texture) {
    return {8U * texture.channel_bytes, texture.channel == Channel::signed_integer};
}

FloatFormat float_channel(const TextureDescriptor& texture) {
    return texture.channel_bytes == 2 ? half_format : single_format;
}

// The border as if it were stored in the texture.
u32 border_bits(const TextureDescriptor& texture, u32 channel) {
    if (texture.is_buffer != 0) return 0;
    const f32 colour = texture.border[channel];
    if (texture.channel == Channel::floating) return static_cast<u32>(float_channel(texture).round(colour));
    if (texture.normalized_reads == 0) return std::bit_cast<u32>(colour);
    const IntegerFormat format = integer_channel(texture);
    const f64 level = format.is_signed && colour < 0 ? -clamp_to_unit(-colour) : clamp_to_unit(colour);
    return static_cast<u32>(static_cast<s32>(std::ceil(level * static_cast<f64>(format.highest()) - 0.5)));
}

// Integers are blended as 16-bit fractions.
f64 blend_normalized(IntegerFormat format, std::span<const ChannelSquare> squares) {
    s64 sum = 0;
    for (const ChannelSquare& square : squares)
        for (const WeightedBits& tap : square) sum += tap.weight * format.element(tap.bits, 0);
    const f64 levels = format.is_signed ? 32'767 : 65'535;
    const f64 exact = static_cast<f64>(sum) * levels / static_cast<f64>(format.highest()) / full_tap_weight;
    // Signed bytes are stretched by shifts, which come close to that.
    const f64 level = format.is_signed && format.bits == 8
                          ? static_cast<f64>(sum + (((sum >> 4) + (sum >> 12) + 4) >> 3))
                          : std::floor(exact + 0.5);
    return std::max(level / levels, -1.0);
}

struct PartialSum {
    f64 sum = -0.0;
    f64 greatest = 0;  // Of its texels.
};

// Floats are lined up with the greatest and cut off four bits below its last.
PartialSum sum_square(FloatFormat format, const ChannelSquare& square) {
    std::array<f64, 4> numbers{};
    PartialSum partial;
    for (u32 tap = 0; tap < square.size(); ++tap) {
        const u32 bits = square[tap].bits;
        numbers[tap] = format.value(format.bits() == 32 ? format.flush(bits) : bits);
        if (square[tap].weight == 0 && std::isfinite(numbers[tap])) numbers[tap] *= 0;
        partial.greatest = std::max(partial.greatest, std::abs(numbers[tap]));
    }
    const f64 unit = std::isnormal(partial.greatest)
                         ? std::ldexp(1.0, std::ilogb(partial.greatest) - static_cast<int>(format.fraction_bits) - 4)
                         : 1;
    for (u32 tap = 0; tap < square.size(); ++tap)
        if (square[tap].is_read) partial.sum += std::max(square[tap].weight, 1U) * std::trunc(numbers[tap] / unit);
    partial.sum *= unit / full_tap_weight;
    return partial;
}

// The squares are added up 15 bits below the last, with an exponent that is a multiple of 4. Ties round away from zero.
u32 blend_floats(FloatFormat format, std::span<const ChannelSquare> squares) {
    PartialSum total = sum_square(format, squares.front());
    for (const ChannelSquare& square : squares.subspan(1)) {
        const PartialSum next = sum_square(format, square);
        total.greatest = std::max(total.greatest, next.greatest);
        const int exponent = std::isnormal(total.greatest) ? (std::ilogb(total.greatest) + 3) & ~3 : 0;
        const f64 unit = std::ldexp(1.0, exponent - static_cast<int>(format.fraction_bits) - 15);
        total.sum = (std::floor(total.sum / unit) + std::floor(next.sum / unit)) * unit;
    }
    const u64 rounded = format.round(total.sum * (1 + 0x1p-48));
    return static_cast<u32>(format.bits() == 32 ? format.flush(rounded) : rounded);
}

u32 as_single(f64 number) {
    return static_cast<u32>(single_format.round(number));
}

// A NaN keeps its sign and its fraction.
u32 widened_half(u32 bits) {
    const f64 number = half_format.value(bits);
    return std::isnan(number) ? (bits & 0x8000) << 16 | 0x7f80'0000 | (bits & 0x3ff) << 13 : as_single(number);
}

u32 unfiltered_channel(const TextureDescriptor& texture, u32 bits) {
    if (texture.channel == Channel::floating) return texture.channel_bytes == 4 ? bits : widened_half(bits);
    const IntegerFormat format = integer_channel(texture);
    if (texture.normalized_reads == 0) return static_cast<u32>(format.value(bits));
    return as_single(std::max(static_cast<f64>(format.element(bits, 0)) / static_cast<f64>(format.highest()), -1.0));
}

u32 filtered_channel(const TextureDescriptor& texture, std::span<const ChannelSquare> squares) {
    if (texture.channel != Channel::floating) return as_single(blend_normalized(integer_channel(texture), squares));
    return unfiltered_channel(texture, blend_floats(float_channel(texture), squares));
}

Texel texel_of(const TextureDescriptor& texture, const TextureTap& tap, TexelReader read) {
    if (tap.address) return read(*tap.address);
    return {border_bits(texture, 0), border_bits(texture, 1), border_bits(texture, 2), border_bits(texture, 3)};
}

}  // namespace

Texel blend(const TextureDescriptor& texture, const TextureFootprint& footprint, TexelReader read) {
    Texel result{};
    if (!footprint.is_filtered || !texture.can_filter()) {
        const Texel texel = texel_of(texture, footprint.squares[0][0], read);
        for (u32 channel = 0; channel < texture.channel_count; ++channel)
            result[channel] = unfiltered_channel(texture, texel[channel]);
        return result;
    }
    std::array<std::array<ChannelSquare, 4>, 4> channels{};
    for (u32 square = 0; square < footprint.square_count; ++square) {
        for (u32 place = 0; place < 4; ++place) {
            const TextureTap& tap = footprint.squares[square][place];
            if (!tap.is_read) continue;
            const Texel texel = texel_of(texture, tap, read);
            for (u32 channel = 0; channel < texture.channel_count; ++channel)
                channels[channel][square][place] = {true, tap.weight, texel[channel]};
        }
    }
    for (u32 channel = 0; channel < texture.channel_count; ++channel)
        result[channel] = filtered_channel(texture, std::span{channels[channel]}.first(footprint.square_count));
    return result;
}

Texel gather(const TextureDescriptor& texture, const TapSquare& square, u32 channel, TexelReader read) {
    if (channel >= texture.channel_count) return {};
    const auto of_tap = [&](u32 tap) {
        const u32 bits = texel_of(texture, square[tap], read)[channel];
        if (!texture.can_filter()) return unfiltered_channel(texture, bits);
        const ChannelSquare alone{{{true, full_tap_weight, bits}}};
        return filtered_channel(texture, {&alone, 1});
    };
    return {of_tap(2), of_tap(3), of_tap(1), of_tap(0)};
}

}  // namespace warpchalk
