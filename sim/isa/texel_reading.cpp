#include "sim/isa/texel_reading.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "sim/isa/formats/float_format.hpp"
#include "sim/isa/formats/integer_format.hpp"
#include "sim/isa/unseen_access.hpp"

namespace warpchalk {
namespace {

using Channel = TextureDescriptor::Channel;
using TexelWords = std::array<s32, 4>;

// The border as if it were stored in the texture.
u32 border_bits(const TextureDescriptor& texture, u32 channel) {
    if (texture.is_buffer != 0) return 0;
    const f32 colour = texture.border[channel];
    if (texture.channel == Channel::floating)
        return static_cast<u32>((texture.channel_bytes == 2 ? half_format : single_format).round(colour));
    if (texture.normalized_reads == 0) return std::bit_cast<u32>(colour);
    const IntegerFormat format{8U * texture.channel_bytes, texture.channel == Channel::signed_integer};
    const f64 level = format.is_signed && colour < 0 ? -clamp_to_unit(-colour) : clamp_to_unit(colour);
    return static_cast<u32>(static_cast<s32>(std::ceil(level * static_cast<f64>(format.highest()) - 0.5)));
}

void put_texel(const TexelWords& texel, u32 lane, TextureTap& tap) {
    for (u32 word = 0; word < texel.size(); ++word) tap.words[word][lane] = texel[word];
}

void put_border(const TextureDescriptor& texture, TextureTap& tap) {
    TexelWords texel{};
    for (u32 channel = 0; channel < texture.channel_count; ++channel) {
        const u32 bits = border_bits(texture, channel);
        std::memcpy(&std::as_writable_bytes(std::span{texel})[channel * texture.channel_bytes], &bits,
                    texture.channel_bytes);
    }
    for (const u32 lane : Lanes{tap.read & ~tap.inside}) put_texel(texel, lane, tap);
}

// False if a texel is not an aligned part of these bytes, which begin at `begin`.
template <u32 size>
bool copy_texels(std::span<const std::byte> bytes, Address begin, TextureTap& tap) {
    if (bytes.size() < size) return false;
    Address all_bits = 0;
    for (const u32 lane : Lanes{tap.inside}) {
        const u64 offset = tap.addresses[lane] - begin;
        if (offset > bytes.size() - size) return false;
        all_bits |= tap.addresses[lane];
        TexelWords texel{};
        std::memcpy(texel.data(), bytes.data() + offset, size);
        for (u32 word = 0; word * sizeof(u32) < size; ++word) tap.words[word][lane] = texel[word];
    }
    return all_bits % size == 0;
}

// Lane after lane, as `visit(tap, lane)`.
template <class Visit>
void for_each_texel(TextureFootprint& footprint, const Visit& visit) {
    for (const u32 lane : Lanes{footprint.lanes})
        for (TextureTap& tap : footprint.used_taps())
            if (has_lane(tap.inside, lane)) visit(tap, lane);
}

// False unless each level's texels all lie in one array.
bool read_from_arrays(const Op& op, TextureFootprint& footprint, u32 size, Execution& execution) {
    static constexpr std::array by_size{copy_texels<1>, copy_texels<2>, copy_texels<4>, copy_texels<8>,
                                        copy_texels<16>};
    const GlobalMemory& memory = execution.memory();
    std::array<Region, TextureFootprint::most_squares> arrays;
    std::size_t count = 0;
    for (u32 index = 0; index < footprint.tap_count; ++index) {
        if (footprint.taps[index].inside == 0) continue;
        const Address texels = footprint.levels[index / 4]->texels;
        if (count == 0 || !arrays[count - 1].holds(texels, 1)) {
            const std::optional<Region> array = memory.region_holding(texels, 1);
            if (!array) return false;
            arrays[count++] = *array;
        }
        const Region& array = arrays[count - 1];
        const std::span bytes{memory.bytes_of(array.id)->data(), static_cast<std::size_t>(array.size)};
        if (!by_size[std::countr_zero(size)](bytes, array.begin, footprint.taps[index])) return false;
    }
    const auto tell_all = [&](const auto& tell) {
        for_each_texel(footprint, [&](const TextureTap& tap, u32 lane) { tell(lane, tap.addresses[lane], size); });
    };
    tell_uncounted_in(op, std::span(arrays).first(count), AccessKind::load, tell_all, execution);
    return true;
}

}  // namespace

void read_texels(const Op& op, TextureFootprint& footprint, Execution& execution) {
    const TextureDescriptor& texture = *footprint.levels[0];
    for (TextureTap& tap : footprint.used_taps())
        if (tap.read != tap.inside) put_border(texture, tap);
    const u32 size = texture.texel_bytes();
    if (read_from_arrays(op, footprint, size, execution)) return;
    for_each_texel(footprint, [&](TextureTap& tap, u32 lane) {
        TexelWords texel{};
        read_unseen(op, lane, tap.addresses[lane], std::as_writable_bytes(std::span{texel}).first(size), execution);
        tell_uncounted(op, {AccessKind::load, lane, tap.addresses[lane], size}, execution);
        put_texel(texel, lane, tap);
    });
}

}  // namespace warpchalk
