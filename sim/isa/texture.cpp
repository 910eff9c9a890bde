// PTX ISA, texture instructions: tex on 1D and 2D texture objects. Fetches are neither counted nor checked for races
// and uninitialised texels. Not modelled: other geometries, levels of detail, offsets, depth comparison, tld4, txq.
#include <cstring>

#include "sim/decode/function_builder.hpp"
#include "sim/isa/families.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"
#include "sim/isa/texture_sampler.hpp"
#include "sim/isa/unseen_access.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

// The handle is in slot 0, and x and y follow.
struct TextureFetch {
    std::array<Slot, 4> results{};
    bool by_index = false;
};

std::optional<TextureDescriptor> read_descriptor(const Op& op, u32 lane, Address handle, Execution& execution) {
    TextureDescriptor texture;
    const auto bytes = std::as_writable_bytes(std::span{&texture, 1});
    if (execution.memory().read(handle, bytes) && is_valid(texture)) return texture;
    execution.effects().illegal_address = true;
    const WarpView view = execution.view(op);
    const Misuse misuse{FindingKind::use_after_free, lane,
                        "read a texture object that was destroyed, or never created."};
    execution.notify(Observer::faults, [&](Observer& observer) { observer.on_misuse(view, misuse); });
    return std::nullopt;
}

Texel read_texel(const Op& op, u32 lane, const TextureDescriptor& texture, Address address, Execution& execution) {
    std::array<std::byte, sizeof(Texel)> bytes{};
    const u32 size = texture.channel_bytes * texture.channel_count;
    read_unseen(op, lane, address, std::span{bytes}.first(size), execution);
    tell_uncounted(op, {AccessKind::load, lane, address, size}, execution);
    Texel texel{};
    for (u32 channel = 0; channel < texture.channel_count; ++channel)
        std::memcpy(&texel[channel], &bytes[channel * texture.channel_bytes], texture.channel_bytes);
    return texel;
}

Texel sample_lane(const Op& op, Registers registers, u32 lane, const TextureDescriptor& texture, Execution& execution) {
    const auto x = read_lane<s32>(registers, op.slots[1], lane);
    const auto y = read_lane<s32>(registers, op.slots[2], lane);
    const Footprint footprint = op.data_as<TextureFetch>().by_index
                                    ? footprint_of_element(texture, x, y)
                                    : footprint_at(texture, std::bit_cast<f32>(x), std::bit_cast<f32>(y));
    std::array<Texel, 4> stored{};
    for (u32 tap = 0; tap < stored.size(); ++tap) {
        const auto& [weight, address] = footprint.taps[tap];
        if (weight != 0 && address) stored[tap] = read_texel(op, lane, texture, *address, execution);
    }
    return blend(texture, footprint, stored);
}

void fetch_texels(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    execution.note_service();
    std::optional<TextureDescriptor> texture;
    Address known_handle = 0;
    for (const u32 lane : Lanes{active}) {
        const auto handle = read_lane<u64>(registers, op.slots[0], lane);
        if (!texture || handle != known_handle) texture = read_descriptor(op, lane, handle, execution);
        known_handle = handle;
        const Texel texel = texture ? sample_lane(op, registers, lane, *texture, execution) : Texel{};
        for (u32 channel = 0; channel < texel.size(); ++channel)
            write_lane(registers, op.data_as<TextureFetch>().results[channel], lane, texel[channel]);
    }
}

// tex.{1d,2d}.v4.dtype.ctype {r, g, b, a}, [handle, {x{, y}}]. A 1D lookup is a 2D one with y at 0.
void decode_tex(Decoder& decoder) {
    const auto geometry = decoder.take_one_of({"1d", "2d"});
    if (!geometry || !decoder.take("v4")) decoder.refuse("only 1D and 2D textures with 32-bit results are modelled");
    const Type result = take_type_among(decoder, {Type::u32, Type::s32, Type::f32});
    const Type coordinate = take_type_among(decoder, {Type::s32, Type::f32});
    const ptx::Operand& results = decoder.operand(0);
    const auto& place = decoder.operand(1).elements;
    const bool is_plain = decoder.operand_count() == 2 && results.kind == ptx::Operand::Kind::vector &&
                          results.elements.size() == 4 && place.size() == 2 && place[1].elements.size() > *geometry;
    if (!is_plain) decoder.refuse("only a plain lookup in a texture object is modelled");

    TextureFetch fetch{.by_index = coordinate == Type::s32};
    for (u32 channel = 0; channel < 4; ++channel)
        fetch.results[channel] = decoder.destination(results.elements[channel], result);
    const Slot y = *geometry == 1 ? decoder.source(place[1].elements[1], coordinate) : decoder.constant(0, coordinate);
    const Slot handle = decoder.source(place[0], Type::u64, OperandRole::control);
    decoder.emit(fetch_texels, {handle, decoder.source(place[1].elements[0], coordinate), y}).data =
        decoder.keep(fetch);
    decoder.describe(Operation::opaque);
    decoder.desc().unit = ExecutionUnit::texture;
    decoder.desc().approximate = result == Type::f32 || coordinate == Type::f32;
    decoder.builder().counter();
}

}  // namespace

void define_texture(InstructionSet& isa) {
    isa.add("tex", decode_tex);
}

}  // namespace warpchalk
