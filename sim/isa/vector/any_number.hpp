// Vectors of numbers whose format is chosen at run time: what FloatFormat and IntegerFormat do for one.
// It is compiled once per target, as per_vector.hpp is.
#if defined(WARPCHALK_ANY_NUMBER_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPCHALK_ANY_NUMBER_HPP
#undef WARPCHALK_ANY_NUMBER_HPP
#else
#define WARPCHALK_ANY_NUMBER_HPP
#endif

#include "sim/isa/formats/integer_format.hpp"
#include "sim/isa/vector/float_steps.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {

using Longs = hn::Vec<TagOf<s64>>;
using Doubles = hn::Vec<TagOf<f64>>;

HWY_INLINE Longs longs_of(u64 bits) {
    return hn::Set(TagOf<s64>{}, static_cast<s64>(bits));
}
HWY_INLINE Doubles doubles_of(f64 number) {
    return hn::Set(TagOf<f64>{}, number);
}
HWY_INLINE Longs as_longs(Doubles numbers) {
    return hn::BitCast(TagOf<s64>{}, numbers);
}
HWY_INLINE Doubles as_doubles(Longs bits) {
    return hn::BitCast(TagOf<f64>{}, bits);
}

// The power of two of the exponent field.
HWY_INLINE Doubles power_in(Doubles numbers) {
    return hn::And(numbers, hn::Inf(TagOf<f64>{}));
}
HWY_INLINE Doubles inverse_of_power(Doubles power) {
    return as_doubles(longs_of(u64{2046} << 52) - as_longs(power));
}

// The `index`th of several integers packed side by side, in signed lanes.
template <class V>
HWY_INLINE V integer_element(IntegerFormat format, V cells, u32 index = 0) {
    const hn::DFromV<V> d;
    const hn::RebindToUnsigned<decltype(d)> du;
    const auto spare = static_cast<int>(8 * sizeof(hn::TFromV<V>) - format.bits);
    const auto top = hn::ShiftLeftSame(hn::BitCast(du, cells), spare - static_cast<int>(index * format.bits));
    return format.is_signed ? hn::ShiftRightSame(hn::BitCast(d, top), spare)
                            : hn::BitCast(d, hn::ShiftRightSame(top, spare));
}

HWY_INLINE Longs least_normal_of(FloatFormat format) {
    return longs_of(static_cast<u64>(1024 - format.bias()) << 52);
}

HWY_INLINE Longs flush_floats(FloatFormat format, Longs cells) {
    const auto is_tiny = hn::Eq(hn::And(cells, longs_of(format.infinity())), longs_of(0));
    return hn::IfThenElse(is_tiny, hn::And(cells, longs_of(format.sign_bit())), cells);
}

HWY_INLINE Doubles float_values(FloatFormat format, Longs cells) {
    if (format.bits() == 64) return as_doubles(cells);
    const Longs magnitude = hn::And(cells, longs_of(format.nan()));
    const Longs least = least_normal_of(format);
    const Longs raised = hn::ShiftLeftSame(magnitude, 52 - static_cast<int>(format.fraction_bits)) + least;
    Longs size = hn::IfThenElse(hn::Lt(magnitude, longs_of(u64{1} << format.fraction_bits)),
                                as_longs(as_doubles(raised) - as_doubles(least)), raised - longs_of(u64{1} << 52));
    // Its fraction tells a NaN from an infinity.
    const Longs special = hn::Or(raised, longs_of(double_format.infinity()));
    size = hn::IfThenElse(hn::Gt(magnitude, longs_of(format.largest())), special, size);
    return hn::CopySignToAbs(as_doubles(size),
                             as_doubles(hn::ShiftLeftSame(cells, 64 - static_cast<int>(format.bits()))));
}

// For formats narrower than f64.
HWY_INLINE Longs round_floats(FloatFormat format, Doubles numbers, Rounding rounding = Rounding::nearest) {
    const TagOf<s64> d;
    const Longs least = least_normal_of(format);
    const Doubles power = hn::Max(power_in(numbers), as_doubles(least));
    const Doubles per_unit = as_doubles(longs_of(u64{2046 + format.fraction_bits} << 52) - as_longs(power));
    const Doubles units = hn::Abs(to_whole(numbers * per_unit, rounding));
    // The leading one adds itself to the exponent, and so does a carry out of the fraction.
    const Longs magnitude = hn::ShiftRightSame(as_longs(power) - least, 52 - static_cast<int>(format.fraction_bits)) +
                            (as_longs(units + doubles_of(0x1p52)) - as_longs(doubles_of(0x1p52)));
    const auto is_negative = hn::Lt(as_longs(numbers), hn::Zero(d));
    const auto limit = [&](Rounding outwards) HWY_ATTR {
        return longs_of(format.largest() + (rounding == Rounding::nearest || rounding == outwards ? 1 : 0));
    };
    Longs bits = hn::Min(magnitude, hn::IfThenElse(is_negative, limit(Rounding::down), limit(Rounding::up)));
    bits = hn::IfThenElse(hn::RebindMask(d, hn::IsInf(numbers)), longs_of(format.largest() + 1), bits);
    bits = hn::Or(bits, hn::IfThenElseZero(is_negative, longs_of(format.sign_bit())));
    return hn::IfThenElse(hn::RebindMask(d, hn::IsNaN(numbers)), longs_of(format.nan()), bits);
}

}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
