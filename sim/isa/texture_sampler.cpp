#include "sim/isa/texture_sampler.hpp"

#include <cmath>

#include "sim/isa/float_format.hpp"
#include "sim/isa/integer_format.hpp"

namespace warpchalk {
namespace {

using Addressing = TextureDescriptor::Addressing;
using Channel = TextureDescriptor::Channel;

constexpr u32 full_weight = 256;

std::optional<s64> place_on_axis(s64 index, s64 size, Addressing addressing) {
    const auto modulo = [&](s64 period) { return (index % period + period) % period; };
    switch (addressing) {
        case Addressing::wrap:
            return modulo(size);
        case Addressing::mirror:
            return std::min(modulo(2 * size), 2 * size - 1 - modulo(2 * size));
        case Addressing::clamp:
            return std::clamp<s64>(index, 0, size - 1);
        default:
            return index >= 0 && index < size ? std::optional{index} : std::nullopt;
    }
}

// Only normalised coordinates wrap or mirror.
Addressing addressing_of(const TextureDescriptor& texture, u32 axis) {
    if (texture.is_buffer != 0) return Addressing::border;
    const Addressing asked = texture.addressing[axis];
    return asked == Addressing::border || texture.normalized_coordinates != 0 ? asked : Addressing::clamp;
}

// Two neighbouring texels, and the weight of the second.
struct AxisSample {
    std::array<std::optional<s64>, 2> places;
    u32 weight = 0;
};

AxisSample sample_axis(const TextureDescriptor& texture, u32 axis, f32 coordinate) {
    const s64 size = axis == 0 ? texture.width : texture.height;
    const Addressing addressing = addressing_of(texture, axis);
    f64 x = std::isnan(coordinate) ? 0 : std::clamp(coordinate, -0x1p24F, 0x1p24F);
    // A normalised coordinate keeps 21 bits of its fraction.
    if (texture.normalized_coordinates != 0) x = std::floor(x * 0x1p21) * 0x1p-21 * static_cast<f64>(size);
    if (texture.linear_filter == 0) return {{place_on_axis(static_cast<s64>(std::floor(x)), size, addressing)}};

    if (addressing == Addressing::clamp) x = std::clamp(x, 0.5, static_cast<f64>(size) - 0.5);
    const f64 steps = std::floor(x * full_weight + 0.5) - 0.5 * full_weight;
    const f64 first = std::floor(steps / full_weight);
    const auto index = static_cast<s64>(first);
    return {{place_on_axis(index, size, addressing), place_on_axis(index + 1, size, addressing)},
            static_cast<u32>(steps - first * full_weight)};
}

Footprint cross_axes(const TextureDescriptor& texture, const AxisSample& x, const AxisSample& y) {
    // One product is rounded, and the other weights make up the whole.
    const u32 both = (x.weight * y.weight + full_weight / 2) / full_weight;
    Footprint footprint{{{{full_weight - x.weight - y.weight + both}, {x.weight - both}, {y.weight - both}, {both}}}};
    for (u32 tap = 0; tap < 4; ++tap) {
        const auto& column = x.places[tap % 2];
        const auto& row = y.places[tap / 2];
        if (!column || !row) continue;
        footprint.taps[tap].address = texture.texels + static_cast<u64>(*row) * texture.pitch +
                                      static_cast<u64>(*column) * texture.channel_bytes * texture.channel_count;
    }
    return footprint;
}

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
f64 blend_normalized(IntegerFormat format, const Footprint& footprint, const Texel& values) {
    f64 sum = 0;
    for (u32 tap = 0; tap < 4; ++tap)
        sum += footprint.taps[tap].weight * static_cast<f64>(format.element(values[tap], 0));
    const auto highest = static_cast<f64>(format.highest());
    const f64 levels = format.is_signed ? 32'767 : 65'535;
    return std::max(std::floor(sum * levels / highest / full_weight + 0.5) / levels, -1.0);
}

// Floats are lined up with the greatest and cut off four bits below its last; the sum's ties round away from zero.
f64 blend_floats(FloatFormat format, const Footprint& footprint, const Texel& values) {
    std::array<f64, 4> numbers{};
    f64 greatest = 0;
    for (u32 tap = 0; tap < 4; ++tap) {
        if (footprint.taps[tap].weight != 0) numbers[tap] = format.value(values[tap]);
        greatest = std::max(greatest, std::abs(numbers[tap]));
    }
    const bool is_ordinary = greatest != 0 && std::isfinite(greatest);
    const f64 unit =
        is_ordinary ? std::ldexp(1.0, std::ilogb(greatest) - static_cast<int>(format.fraction_bits) - 4) : 1;
    f64 sum = 0;
    for (u32 tap = 0; tap < 4; ++tap) sum += footprint.taps[tap].weight * std::trunc(numbers[tap] / unit);
    return format.value(format.round(sum * (1 + 0x1p-45) * unit / full_weight));
}

// `values` has one channel of each tap.
u32 blend_channel(const TextureDescriptor& texture, const Footprint& footprint, const Texel& values) {
    const auto as_single = [](f64 number) { return static_cast<u32>(single_format.round(number)); };
    if (texture.channel == Channel::floating) {
        if (texture.linear_filter != 0) return as_single(blend_floats(float_channel(texture), footprint, values));
        return texture.channel_bytes == 4 ? values[0] : as_single(half_format.value(values[0]));
    }
    const IntegerFormat format = integer_channel(texture);
    if (texture.normalized_reads == 0) return static_cast<u32>(format.value(values[0]));
    if (texture.linear_filter != 0) return as_single(blend_normalized(format, footprint, values));
    return as_single(
        std::max(static_cast<f64>(format.element(values[0], 0)) / static_cast<f64>(format.highest()), -1.0));
}

}  // namespace

bool is_valid(const TextureDescriptor& texture) {
    const auto is_size = [](u8 size) { return size == 1 || size == 2 || size == 4; };
    return texture.signature == TextureDescriptor::live_signature && is_size(texture.channel_bytes) &&
           is_size(texture.channel_count) && (texture.is_buffer != 0 || (texture.width != 0 && texture.height != 0));
}

Footprint footprint_at(const TextureDescriptor& texture, f32 x, f32 y) {
    return cross_axes(texture, sample_axis(texture, 0, x), sample_axis(texture, 1, y));
}

Footprint footprint_of_element(const TextureDescriptor& texture, s32 x, s32 y) {
    return cross_axes(texture, {{place_on_axis(x, texture.width, addressing_of(texture, 0))}},
                      {{place_on_axis(y, std::max(texture.height, 1U), addressing_of(texture, 1))}});
}

Texel blend(const TextureDescriptor& texture, const Footprint& footprint, const std::array<Texel, 4>& stored) {
    Texel result{};
    for (u32 channel = 0; channel < texture.channel_count; ++channel) {
        Texel values{};
        for (u32 tap = 0; tap < 4; ++tap) {
            const auto& [weight, address] = footprint.taps[tap];
            if (weight != 0) values[tap] = address ? stored[tap][channel] : border_bits(texture, channel);
        }
        result[channel] = blend_channel(texture, footprint, values);
    }
    return result;
}

}  // namespace warpchalk
