// PTX ISA, texture instructions: tex and tld4 on texture objects. Fetches are not counted. Not modelled: gradients,
// offsets, depth comparison, multisampling, 16-bit results, txq.
#include <cstring>

#include "sim/decode/function_builder.hpp"
#include "sim/isa/families.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"
#include "sim/isa/texture_object.hpp"
#include "sim/isa/texture_sampler.hpp"
#include "sim/isa/unseen_access.hpp"

namespace warpchalk {
namespace {

using ptx::Type;
using Shape = TextureDescriptor::Shape;

struct TextureFetch {
    ObjectOperand texture;
    Slot level = 0;
    std::array<Slot, 4> results{};
    bool by_index = false;
    std::optional<u32> gathered_channel;
};

Texel read_texel(const Op& op, u32 lane, const TextureDescriptor& texture, Address address, Execution& execution) {
    std::array<std::byte, sizeof(Texel)> bytes{};
    const u32 size = texture.texel_bytes();
    read_unseen(op, lane, address, std::span{bytes}.first(size), execution);
    tell_uncounted(op, {AccessKind::load, lane, address, size}, execution);
    Texel texel{};
    for (u32 channel = 0; channel < texture.channel_count; ++channel)
        std::memcpy(&texel[channel], &bytes[channel * texture.channel_bytes], texture.channel_bytes);
    return texel;
}

Texel sample_lane(const Op& op, Registers registers, u32 lane, std::span<const TextureDescriptor> levels,
                  Execution& execution) {
    const auto& fetch = op.data_as<TextureFetch>();
    const TextureDescriptor& texture = levels.front();
    const auto index = [&](u32 axis) { return read_lane<s32>(registers, fetch.texture.place[axis], lane); };
    const auto place = [&](u32 axis) { return std::bit_cast<f32>(index(axis)); };
    const auto read = [&](Address address) { return read_texel(op, lane, texture, address, execution); };
    if (fetch.gathered_channel)
        return gather(texture, square_around(texture, place(0), place(1)), *fetch.gathered_channel, read);
    if (fetch.by_index) return blend(texture, footprint_of_element(texture, index(0), index(1)), read);
    const TextureLookup lookup{{place(0), place(1), place(2)},
                               read_lane<u32>(registers, fetch.texture.layer, lane),
                               std::bit_cast<f32>(read_lane<u32>(registers, fetch.level, lane))};
    return blend(texture, footprint_at(levels, lookup), read);
}

void fetch_texels(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& fetch = op.data_as<TextureFetch>();
    const auto fetch_lane = [&](u32 lane, std::span<const TextureDescriptor> levels) {
        const Texel texel = levels.empty() ? Texel{} : sample_lane(op, registers, lane, levels, execution);
        for (u32 channel = 0; channel < texel.size(); ++channel)
            write_lane(registers, fetch.results[channel], lane, texel[channel]);
    };
    for_each_object(op, fetch.texture, registers, active, execution, fetch_lane);
}

// .geom.v4.dtype.ctype {r, g, b, a}, [handle, {coordinates}]{, level}. A 1D lookup is a 2D one with y at 0.
void decode_fetch(Decoder& decoder, bool has_level, std::optional<u32> gathered_channel) {
    if (!decoder.take("v4")) decoder.refuse("only 32-bit results are modelled");
    const Type result = take_type_among(decoder, {Type::u32, Type::s32, Type::f32});
    const Type coordinate = take_type_among(decoder, {Type::s32, Type::f32});
    const ptx::Operand& results = decoder.operand(0);
    if (decoder.operand_count() != (has_level ? 3U : 2U) || results.kind != ptx::Operand::Kind::vector ||
        results.elements.size() != 4)
        decoder.refuse("offsets, depth comparison and sparse textures are not modelled");

    TextureFetch fetch{.by_index = coordinate == Type::s32, .gathered_channel = gathered_channel};
    for (u32 channel = 0; channel < 4; ++channel)
        fetch.results[channel] = decoder.destination(results.elements[channel], result);
    fetch.texture = decode_object_operand(decoder, 1, TextureDescriptor::texture_signature, coordinate);
    const Shape shape = fetch.texture.shape;
    if (fetch.by_index && (has_level || gathered_channel || (shape != Shape::line && shape != Shape::plane)))
        decoder.refuse("whole coordinates are modelled only for a plain 1D or 2D lookup");
    if (gathered_channel && shape != Shape::plane) decoder.refuse("only a 2D gather is modelled");
    fetch.level = has_level ? decoder.source(decoder.operand(2), Type::f32)
                            : decoder.constant(std::bit_cast<u32>(TextureLookup::no_level), Type::f32);
    decoder.emit(fetch_texels).data = decoder.keep(fetch);
    decoder.describe(Operation::opaque);
    decoder.desc().unit = ExecutionUnit::texture;
    decoder.desc().approximate = result == Type::f32 || coordinate == Type::f32;
    decoder.builder().counter();
}

// tex{.base,.level}
void decode_tex(Decoder& decoder) {
    if (decoder.take("grad"))
        decoder.refuse("a lookup by gradients, such as tex2DGrad, is not modelled; tex2DLod and its kin are");
    decode_fetch(decoder, decoder.take_one_of({"base", "level"}) == 1U, std::nullopt);
}

// tld4.{r,g,b,a}
void decode_tld4(Decoder& decoder) {
    const std::optional<u32> channel = decoder.take_one_of({"r", "g", "b", "a"});
    if (!channel) decoder.refuse("it names no channel");
    decode_fetch(decoder, false, channel);
}

}  // namespace

void define_texture(InstructionSet& isa) {
    isa.add("tex", decode_tex);
    isa.add("tld4", decode_tld4);
}

}  // namespace warpchalk
