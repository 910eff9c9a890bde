#include "sim/isa/vector/bit_handlers.hpp"

#include "sim/isa/vector/targets.hpp"

#include <hwy/foreach_target.h>

#include "sim/isa/vector/any_number.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

template <class D, class V>
HWY_INLINE auto count_in_word(D d, V count) {
    if constexpr (sizeof(hn::TFromV<V>) == 8) {
        return hn::TruncateTo(d, count);
    } else {
        return count;
    }
}

template <int bit, class V>
HWY_INLINE V copies_of_bit(V a) {
    const hn::DFromV<V> d;
    const auto top =
        hn::BitCast(hn::RebindToSigned<decltype(d)>{}, hn::ShiftLeft<8 * sizeof(hn::TFromV<V>) - 1 - bit>(a));
    return hn::BitCast(d, hn::BroadcastSignBit(top));
}

constexpr auto count_ones = [](auto d, auto a) HWY_ATTR { return count_in_word(d, hn::PopulationCount(a)); };
constexpr auto count_leading_zeros = [](auto d, auto a) HWY_ATTR { return count_in_word(d, hn::LeadingZeroCount(a)); };
constexpr auto reverse_bits = [](auto, auto a) HWY_ATTR { return hn::ReverseBits(a); };

// All ones if there is none.
constexpr auto find_leading_bit = [](auto d, BitSearch form, auto a) HWY_ATTR {
    constexpr int last = 8 * sizeof(hn::TFromV<decltype(a)>) - 1;
    const auto zeros = count_leading_zeros(d, form.is_signed ? hn::Xor(a, copies_of_bit<last>(a)) : a);
    const auto place = hn::Set(d, last) - zeros;
    return form.as_shift_amount ? hn::Or(zeros, copies_of_bit<31>(place)) : place;
};

// The manual allows 0 to 255. Of more, an H100 takes the low byte for a 32-bit word and all for a 64-bit one.
template <class T>
using FieldBound = std::conditional_t<sizeof(T) == 4, u8, u32>;

constexpr auto extract_field = [](auto d, auto a, auto position, auto length) HWY_ATTR {
    const auto width = hn::Set(hn::DFromV<decltype(length)>{}, 8 * sizeof(hn::TFromD<decltype(d)>));
    const auto spare = width - hn::Min(length, width);
    const auto low = hn::BitCast(hn::RebindToUnsigned<decltype(d)>{}, shifted_by<false>(a, position));
    return shifted_by<false>(hn::BitCast(d, shifted_by<true>(low, spare)), spare);
};

constexpr auto insert_field = [](auto d, auto field, auto base, auto position, auto length) HWY_ATTR {
    const auto mask = shifted_by<true>(hn::Not(shifted_by<true>(hn::Not(hn::Zero(d)), length)), position);
    return hn::BitwiseIfThenElse(mask, shifted_by<true>(field, position), base);
};

constexpr auto copy_sign = [](auto, auto sign, auto magnitude) HWY_ATTR { return hn::CopySign(magnitude, sign); };

// Each nibble of `selector` picks one of eight bytes or, with its top bit set, copies of that byte's sign.
constexpr auto permute_bytes = [](auto d, const PermuteMode& mode, auto low, auto high, auto selector) HWY_ATTR {
    const auto choose = [&](u32 bit, auto if_set, auto if_clear) HWY_ATTR {
        return hn::IfThenElse(hn::TestBit(selector, hn::Set(d, bit)), if_set, if_clear);
    };
    if (mode) {
        const auto pair = [&](u32 first) HWY_ATTR {
            return choose(1, hn::Set(d, (*mode)[first + 1]), hn::Set(d, (*mode)[first]));
        };
        selector = choose(2, pair(2), pair(0));
    }
    auto nibbles = hn::And(selector, hn::Set(d, 0xffff));
    nibbles = hn::And(hn::Or(nibbles, hn::ShiftLeft<8>(nibbles)), hn::Set(d, 0x00ff'00ff));
    nibbles = hn::Or(nibbles, hn::ShiftLeft<4>(nibbles));
    const hn::Repartition<s8, decltype(d)> bytes;
    const auto has_bit = [&](s8 bit) HWY_ATTR { return hn::TestBit(hn::BitCast(bytes, nibbles), hn::Set(bytes, bit)); };
    const auto own_word = hn::Dup128VecFromValues(d, 0, 0x0404'0404, 0x0808'0808, 0x0c0c'0c0c);
    const auto places = hn::BitCast(bytes, hn::OrAnd(own_word, nibbles, hn::Set(d, 0x0303'0303)));
    const auto picked =
        hn::IfThenElse(has_bit(4), hn::TableLookupBytes(high, places), hn::TableLookupBytes(low, places));
    return hn::BitCast(d, hn::IfThenElse(has_bit(8), hn::BroadcastSignBit(picked), picked));
};

// The rows of the table from `row` on, among which the sources choose.
template <int row, class V, class... Rest>
HWY_INLINE V table_rows(V table, V source, Rest... rest) {
    if constexpr (sizeof...(rest) == 0) {
        return hn::BitwiseIfThenElse(source, copies_of_bit<row + 1>(table), copies_of_bit<row>(table));
    } else {
        return hn::BitwiseIfThenElse(source, table_rows<row + (1 << sizeof...(rest))>(table, rest...),
                                     table_rows<row>(table, rest...));
    }
}

constexpr auto look_up_table = [](auto, auto a, auto b, auto c, auto table)
                                   HWY_ATTR { return table_rows<0>(table, a, b, c); };

constexpr auto funnel_shift = [](auto d, FunnelShift form, auto low, auto high, auto amount) HWY_ATTR {
    const auto width = hn::Set(d, 32);
    amount = form.clamp ? hn::Min(amount, width) : hn::And(amount, hn::Set(d, 31));
    if (form.left) amount = width - amount;
    return hn::Or(shifted_by<false>(low, amount), shifted_by<true>(high, width - amount));
};

constexpr auto dot_product = [](auto d, DotProduct form, auto a, auto b, auto sum) HWY_ATTR {
    const hn::Repartition<s16, decltype(d)> shorts;
    const auto two_products = [&](u32 byte) HWY_ATTR {
        return hn::WidenMulPairwiseAdd(d, integer_element(form.a, hn::BitCast(shorts, a), byte),
                                       integer_element(form.b, hn::BitCast(shorts, b), byte));
    };
    if (form.a.bits == 8) return sum + (two_products(0) + two_products(1));
    for (u32 index = 0; index < 2; ++index)
        sum = sum + integer_element(form.a, a, index) * integer_element(form.b, b, form.first_of_b + index);
    return sum;
};

constexpr auto low_mad_24 = [](auto, auto a, auto b, auto c) HWY_ATTR {
    return hn::ShiftRight<8>(hn::ShiftLeft<8>(a)) * hn::ShiftRight<8>(hn::ShiftLeft<8>(b)) + c;
};

constexpr auto add_difference = [](auto, auto a, auto b, auto c) HWY_ATTR { return hn::Max(a, b) - hn::Min(a, b) + c; };

// As in the hardware, a subtraction adds the complement, so after it the flag is set if there was no borrow.
template <class T>
HWY_FLATTEN void add_with_carry(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    using Kind = CarryForm::Kind;
    constexpr int sign = 8 * sizeof(T) - 1;
    const TagOf<T> d;
    const CarryForm form = op.data_as<CarryForm>();
    const LaneMask carries_in = form.carry_in ? registers.predicate(form.flag) : form.kind == Kind::sub ? active : 0;
    LaneMask carries_out = 0;
    store_in_turn(d, registers.cells<T>(op.slots[0]), active, [&](std::size_t cell) HWY_ATTR {
        const auto source = [&](u32 index) HWY_ATTR { return hn::Load(d, registers.cells<T>(op.slots[index]) + cell); };
        auto a = source(1);
        auto b = source(2);
        if (form.kind == Kind::mad_lo) a = a * b;
        if (form.kind == Kind::mad_hi) {
            const auto excess = hn::And(copies_of_bit<sign>(a), b) + hn::And(copies_of_bit<sign>(b), a);
            a = form.is_signed ? hn::MulHigh(a, b) - excess : hn::MulHigh(a, b);
        }
        if (form.kind != Kind::add) b = form.kind == Kind::sub ? hn::Not(b) : source(3);
        const auto sum = a + b - hn::VecFromMask(d, vector_mask(d, static_cast<u32>(carries_in >> cell), 0));
        carries_out |= hn::BitsFromMask(d, hn::Or(hn::Lt(a + b, a), hn::Lt(sum, a + b))) << cell;
        return sum;
    });
    if (form.carry_out) registers.set_predicate(form.flag, carries_out, active);
}

template <class T>
Handler word_handler(BitOperation operation, bool is_signed) {
    using Signed = std::make_signed_t<T>;
    using Float = hwy::MakeFloat<T>;
    using Bound = FieldBound<T>;
    switch (operation) {
        case BitOperation::count_ones:
            return per_vector_looped<u32, T>(count_ones);
        case BitOperation::count_leading_zeros:
            return per_vector_looped<u32, T>(count_leading_zeros);
        case BitOperation::find_leading_bit:
            return per_vector_with<BitSearch, u32, T>(find_leading_bit);
        case BitOperation::reverse:
            return per_vector_looped<T, T>(reverse_bits);
        case BitOperation::extract_field:
            return is_signed ? per_vector_looped<Signed, Signed, Bound, Bound>(extract_field)
                             : per_vector_looped<T, T, Bound, Bound>(extract_field);
        case BitOperation::insert_field:
            return per_vector_looped<T, T, T, Bound, Bound>(insert_field);
        case BitOperation::copy_sign:
            return per_vector_looped<Float, Float, Float>(copy_sign);
        case BitOperation::add_with_carry:
            return add_with_carry<T>;
        default:
            return nullptr;
    }
}

Handler bits_handler(BitOperation operation, ptx::Type type) {
    const bool is_signed = ptx::is_signed(type);
    if (ptx::size_of(type) == 8) return word_handler<u64>(operation, is_signed);
    switch (operation) {
        case BitOperation::permute_bytes:
            return per_vector_with<PermuteMode, u32, u32, u32, u32>(permute_bytes);
        case BitOperation::look_up_table:
            return per_vector_looped<u32, u32, u32, u32, u32>(look_up_table);
        case BitOperation::funnel_shift:
            return per_vector_with<FunnelShift, u32, u32, u32, u32>(funnel_shift);
        case BitOperation::dot_product:
            return per_vector_with<DotProduct, s32, s32, s32, s32>(dot_product);
        case BitOperation::low_mad_24:
            return is_signed ? per_vector_looped<s32, s32, s32, s32>(low_mad_24)
                             : per_vector_looped<u32, u32, u32, u32>(low_mad_24);
        case BitOperation::add_difference:
            return is_signed ? per_vector_looped<s32, s32, s32, s32>(add_difference)
                             : per_vector_looped<u32, u32, u32, u32>(add_difference);
        default:
            return word_handler<u32>(operation, is_signed);
    }
}

}  // namespace
}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpchalk {

HWY_EXPORT(bits_handler);

Handler vectorized::bits(BitOperation operation, ptx::Type type) {
    return HWY_DYNAMIC_DISPATCH(bits_handler)(operation, type);
}

}  // namespace warpchalk
#endif
