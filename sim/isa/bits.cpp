// PTX ISA, bit manipulation: popc, clz, bfind, fns, brev, bfe, bfi, bmsk, szext, prmt.
#include "sim/isa/families.hpp"
#include "sim/isa/formats/integer_format.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"
#include "sim/isa/vector/bit_handlers.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

constexpr u32 no_such_bit = 0xffff'ffff;

Type take_word_type(Decoder& decoder) {
    return take_type_among(decoder, {Type::b32, Type::u32, Type::s32, Type::b64, Type::u64, Type::s64});
}

// popc.type d, a;  clz.type d, a
template <BitOperation operation>
void decode_bit_count(Decoder& decoder) {
    const Type type = take_word_type(decoder);
    emit_typed(decoder, vectorized::bits(operation, type), {Type::u32, type});
}

// bfind{.shiftamt}.type d, a
void decode_bfind(Decoder& decoder) {
    const Type type = take_word_type(decoder);
    emit_typed(decoder, vectorized::bits(BitOperation::find_leading_bit, type), {Type::u32, type}).data =
        decoder.keep(BitSearch{ptx::is_signed(type), decoder.take("shiftamt")});
}

u32 find_nth_set_bit(u32 mask, u32 base, s32 offset) {
    if (offset == 0) return base < 32 && has_lane(mask, base) ? base : no_such_bit;
    const s32 step = offset > 0 ? 1 : -1;
    for (u32 position = base; position < 32; position += static_cast<u32>(step)) {
        if (has_lane(mask, position)) offset -= step;
        if (offset == 0) return position;
    }
    return no_such_bit;
}

// fns.b32 d, mask, base, offset
void decode_fns(Decoder& decoder) {
    emit_uniform(decoder, per_lane<find_nth_set_bit>, take_type_among(decoder, {Type::b32}), 3);
}

// brev.type d, a
void decode_brev(Decoder& decoder) {
    const Type type = take_word_type(decoder);
    emit_uniform(decoder, vectorized::bits(BitOperation::reverse, type), type, 1);
}

// bfe.type d, a, position, length
void decode_bfe(Decoder& decoder) {
    const Type type = take_word_type(decoder);
    emit_typed(decoder, vectorized::bits(BitOperation::extract_field, type), {type, type, Type::u32, Type::u32});
}

// bfi.type d, field, base, position, length
void decode_bfi(Decoder& decoder) {
    const Type type = take_word_type(decoder);
    emit_typed(decoder, vectorized::bits(BitOperation::insert_field, type), {type, type, type, Type::u32, Type::u32});
}

struct BitRange {
    bool clamp;
    bool is_signed;

    u32 limit(u32 count) const { return clamp ? std::min(count, 32U) : count % 32; }
};

u32 make_bit_mask(u32 position, u32 length, const BitRange& form) {
    return static_cast<u32>(first_lanes(form.limit(length)) << form.limit(position));
}

u32 extend_low_bits(u32 a, u32 count, const BitRange& form) {
    const u32 bits = form.limit(count);
    return bits == 0 ? 0 : static_cast<u32>(IntegerFormat{bits, form.is_signed}.value(a));
}

// bmsk{.clamp,.wrap}.b32 d, position, length;  szext{.clamp,.wrap}.type d, a, count
template <auto meaning>
void decode_bit_range(Decoder& decoder) {
    const Type type = take_type_among(decoder, {Type::b32, Type::u32, Type::s32});
    emit_uniform(decoder, per_lane<meaning>, type, 2).data =
        decoder.keep(BitRange{decoder.take_one_of({"wrap", "clamp"}) == 1U, ptx::is_signed(type)});
}

// prmt.b32{.f4e,.b4e,.rc8,.ecl,.ecr,.rc16} d, low, high, selector
void decode_prmt(Decoder& decoder) {
    static constexpr std::array<PermuteMode::value_type, 6> modes{{
        {0x3210, 0x4321, 0x5432, 0x6543},
        {0x5670, 0x6701, 0x7012, 0x0123},
        {0x0000, 0x1111, 0x2222, 0x3333},
        {0x3210, 0x3211, 0x3222, 0x3333},
        {0x0000, 0x1110, 0x2210, 0x3210},
        {0x1010, 0x3232, 0x1010, 0x3232},
    }};
    const Type type = take_type_among(decoder, {Type::b32});
    const auto mode = decoder.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
    emit_uniform(decoder, vectorized::bits(BitOperation::permute_bytes, type), type, 3).data =
        decoder.keep(mode ? PermuteMode{modes[*mode]} : std::nullopt);
}

}  // namespace

void define_bits(InstructionSet& isa) {
    isa.add("popc", decode_bit_count<BitOperation::count_ones>);
    isa.add("clz", decode_bit_count<BitOperation::count_leading_zeros>);
    isa.add("bfind", decode_bfind);
    isa.add("fns", decode_fns);
    isa.add("brev", decode_brev);
    isa.add("bfe", decode_bfe);
    isa.add("bfi", decode_bfi);
    isa.add("bmsk", decode_bit_range<make_bit_mask>);
    isa.add("szext", decode_bit_range<extend_low_bits>);
    isa.add("prmt", decode_prmt);
}

}  // namespace warpchalk
