// PTX ISA, bit manipulation: popc, clz, bfind, fns, brev, bfe, bfi, bmsk, szext, prmt.
#include "sim/isa/families.hpp"
#include "sim/isa/integer_format.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

constexpr u32 no_such_bit = 0xffff'ffff;

Type take_word_type(Decoder& decoder) {
    return take_type_among(decoder, {Type::b32, Type::u32, Type::s32, Type::b64, Type::u64, Type::s64});
}

template <auto narrow, auto wide>
Handler by_word_size(Type type) {
    return ptx::size_of(type) == 8 ? per_lane<wide> : per_lane<narrow>;
}

template <class T>
u32 count_ones(T a) {
    return static_cast<u32>(std::popcount(a));
}

template <class T>
u32 count_leading_zeros(T a) {
    return static_cast<u32>(std::countl_zero(a));
}

// popc.type d, a;  clz.type d, a
template <auto narrow, auto wide>
void decode_bit_count(Decoder& decoder) {
    const Type type = take_word_type(decoder);
    emit_typed(decoder, by_word_size<narrow, wide>(type), {Type::u32, type});
}

struct BitSearch {
    IntegerFormat format;
    bool as_shift_amount;
};

template <class T>
u32 find_leading_bit(T a, const BitSearch& form) {
    if (form.format.value(a) < 0) a = ~a;
    if (a == 0) return no_such_bit;
    return form.as_shift_amount ? count_leading_zeros(a) : form.format.bits - 1 - count_leading_zeros(a);
}

// bfind{.shiftamt}.type d, a
void decode_bfind(Decoder& decoder) {
    const Type type = take_word_type(decoder);
    emit_typed(decoder, by_word_size<find_leading_bit<u32>, find_leading_bit<u64>>(type), {Type::u32, type}).data =
        decoder.keep(BitSearch{IntegerFormat::of(type), decoder.take("shiftamt")});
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

template <class T>
T reverse_bits(T a) {
    T mask = ~T{0};
    for (u32 width = 4 * sizeof(T); width > 0; width /= 2) {
        mask ^= mask << width;
        a = ((a >> width) & mask) | ((a & mask) << width);
    }
    return a;
}

// brev.type d, a
void decode_brev(Decoder& decoder) {
    const Type type = take_word_type(decoder);
    emit_uniform(decoder, by_word_size<reverse_bits<u32>, reverse_bits<u64>>(type), type, 1);
}

// The manual allows 0 to 255. Of more, an H100 takes the low byte for a 32-bit word and all for a 64-bit one.
template <class T>
using FieldBound = std::conditional_t<sizeof(T) == 4, u8, u32>;

template <class T>
T extract_field(T a, FieldBound<T> position, FieldBound<T> length, const IntegerFormat& format) {
    if (length == 0) return 0;
    const auto shifted = static_cast<u64>(format.value(a) >> std::min<u32>(position, 64));
    return static_cast<T>(IntegerFormat{std::min<u32>(length, 64), format.is_signed}.value(shifted));
}

// bfe.type d, a, position, length
void decode_bfe(Decoder& decoder) {
    const Type type = take_word_type(decoder);
    emit_typed(decoder, by_word_size<extract_field<u32>, extract_field<u64>>(type), {type, type, Type::u32, Type::u32})
        .data = decoder.keep(IntegerFormat::of(type));
}

template <class T>
T insert_field(T field, T base, FieldBound<T> position, FieldBound<T> length) {
    if (position >= 8 * sizeof(T)) return base;
    const auto mask = static_cast<T>(first_lanes(length) << position);
    return (base & ~mask) | ((field << position) & mask);
}

// bfi.type d, field, base, position, length
void decode_bfi(Decoder& decoder) {
    const Type type = take_word_type(decoder);
    emit_typed(decoder, by_word_size<insert_field<u32>, insert_field<u64>>(type),
               {type, type, type, Type::u32, Type::u32});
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

// Each nibble of `selector` picks one of eight bytes or, with its top bit set, copies of that byte's sign.
u32 permute_bytes(u32 low, u32 high, u32 selector) {
    const u64 bytes = u64{high} << 32 | low;
    u32 result = 0;
    for (u32 index = 0; index < 4; ++index, selector >>= 4) {
        const auto byte = static_cast<u8>(bytes >> (8 * (selector & 7)));
        result |= ((selector & 8) != 0 ? (byte >> 7) * 0xffU : byte) << (8 * index);
    }
    return result;
}

using PermuteMode = std::array<u16, 4>;

u32 permute_by_mode(u32 low, u32 high, u32 selector, const PermuteMode& mode) {
    return permute_bytes(low, high, mode[selector % 4]);
}

// prmt.b32{.f4e,.b4e,.rc8,.ecl,.ecr,.rc16} d, low, high, selector
void decode_prmt(Decoder& decoder) {
    static constexpr std::array<PermuteMode, 6> modes{{
        {0x3210, 0x4321, 0x5432, 0x6543},
        {0x5670, 0x6701, 0x7012, 0x0123},
        {0x0000, 0x1111, 0x2222, 0x3333},
        {0x3210, 0x3211, 0x3222, 0x3333},
        {0x0000, 0x1110, 0x2210, 0x3210},
        {0x1010, 0x3232, 0x1010, 0x3232},
    }};
    const Type type = take_type_among(decoder, {Type::b32});
    const auto mode = decoder.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
    Op& op = emit_uniform(decoder, mode ? per_lane<permute_by_mode> : per_lane<permute_bytes>, type, 3);
    if (mode) op.data = &modes[*mode];
}

}  // namespace

void define_bits(InstructionSet& isa) {
    isa.add("popc", decode_bit_count<count_ones<u32>, count_ones<u64>>);
    isa.add("clz", decode_bit_count<count_leading_zeros<u32>, count_leading_zeros<u64>>);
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
