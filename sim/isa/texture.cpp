// PTX ISA, texture instructions: tex and tld4 on texture objects. Fetches are not counted. Not modelled: gradients,
// offsets, depth comparison, multisampling, 16-bit results, sRGB, txq.
#include "sim/decode/function_builder.hpp"
#include "sim/isa/families.hpp"
#include "sim/isa/lane_copy.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/texel_reading.hpp"
#include "sim/isa/texture_object.hpp"

namespace warpchalk {
namespace {

using ptx::Type;
using Shape = TextureDescriptor::Shape;

struct TextureFetch {
    ObjectOperand texture;
    Slot level = 0;
    std::array<Slot, 4> results{};
    TextureLookup::Kind kind = TextureLookup::Kind::by_place;
    u32 gathered_channel = 0;
};

void write_zeros(Slot slot, Registers registers, LaneMask lanes) {
    static constexpr ByLane<u32> zeros{};
    copy_lanes(registers.cells<u32>(slot), zeros.data(), lanes);
}

// A gather gives one channel of each tap, counter-clockwise from the second row's first.
void write_texels(const TextureFetch& fetch, const TextureDescriptor& texture, TextureFootprint& footprint,
                  Registers registers) {
    constexpr std::array<u32, 4> gathered_taps{2, 3, 1, 0};
    const bool gathers = fetch.kind == TextureLookup::Kind::gather;
    for (u32 index = 0; index < fetch.results.size(); ++index) {
        const u32 channel = gathers ? fetch.gathered_channel : index;
        if (channel >= texture.channel_count) {
            write_zeros(fetch.results[index], registers, footprint.lanes);
            continue;
        }
        const std::span taps = gathers ? footprint.used_taps().subspan(gathered_taps[index], 1) : footprint.used_taps();
        if (gathers) taps[0].weights.fill(full_tap_weight);
        vectorized::blend(texture, taps, footprint.filters, channel, footprint.lanes,
                          registers.cells<s32>(fetch.results[index]));
    }
}

void fetch_texels(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& fetch = op.data_as<TextureFetch>();
    const auto place = [&](u32 axis) { return registers.cells<f32>(fetch.texture.place[axis]); };
    const TextureLookup lookup{fetch.kind,
                               {place(0), place(1), place(2)},
                               registers.cells<u32>(fetch.texture.layer),
                               registers.cells<f32>(fetch.level),
                               fetch.texture.shape == Shape::line ? 1U : 3U};
    const auto fetch_lanes = [&](LaneMask lanes, std::span<const TextureDescriptor> levels) {
        if (levels.empty()) {
            for (const Slot result : fetch.results) write_zeros(result, registers, lanes);
            return;
        }
        for_each_footprint(levels, lookup, lanes, [&](TextureFootprint& footprint) {
            read_texels(op, footprint, execution);
            write_texels(fetch, levels.front(), footprint, registers);
        });
    };
    for_each_object(op, fetch.texture, registers, active, execution, fetch_lanes);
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

    using Kind = TextureLookup::Kind;
    const bool by_index = coordinate == Type::s32;
    TextureFetch fetch{.kind = by_index           ? Kind::by_index
                               : gathered_channel ? Kind::gather
                                                  : Kind::by_place,
                       .gathered_channel = gathered_channel.value_or(0)};
    for (u32 channel = 0; channel < 4; ++channel)
        fetch.results[channel] = decoder.destination(results.elements[channel], result);
    fetch.texture = decode_object_operand(decoder, 1, TextureDescriptor::texture_signature, coordinate);
    const Shape shape = fetch.texture.shape;
    if (by_index && (has_level || gathered_channel || (shape != Shape::line && shape != Shape::plane)))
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
