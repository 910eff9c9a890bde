// The special function unit's ex2, rcp, rsqrt, sin, cos and lg2, bit for bit, as vector code.
// It is compiled once per target: include it after <hwy/foreach_target.h>.
#if defined(WARPCHALK_INTERPOLATION_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPCHALK_INTERPOLATION_HPP
#undef WARPCHALK_INTERPOLATION_HPP
#else
#define WARPCHALK_INTERPOLATION_HPP
#endif

#include "sim/isa/vector/targets.hpp"

#include <hwy/highway.h>

#include <limits>

#include "sim/isa/vector/curves.hpp"
#include "sim/isa/vector/float_steps.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A curve's pieces, laid out for vectors. A bend lies below its slope.
template <const auto& curve>
struct CurveColumns {
    static constexpr int bend_bits = 14;
    using Column = std::array<s32, curve.pieces.size()>;

    static constexpr Column column(bool of_starts) {
        Column numbers{};
        for (std::size_t i = 0; const auto& [start, slope, bend] : curve.pieces)
            numbers[i++] = of_starts ? start : slope * (1 << bend_bits) + (bend & ((1 << bend_bits) - 1));
        return numbers;
    }
    alignas(64) static constexpr Column starts = column(true);
    alignas(64) static constexpr Column shapes = column(false);
};

// The partial products of `bit` and of those below it, down to `last`.
template <int bit, int last, class V>
HWY_INLINE V partial_square(V offset) {
    if constexpr (bit == last) {
        const hn::DFromV<V> d;
        return hn::IfThenElseZero(hn::TestBit(offset, hn::Set(d, 1 << bit)),
                                  hn::ShiftRight<squared_bits + 1 - bit>(offset));
    } else {
        constexpr int middle = (bit + last) / 2;
        return hn::Add(partial_square<bit, middle + 1>(offset), partial_square<middle, last>(offset));
    }
}

// `curve.at(fraction) >> 9`, which fits a lane. The bits below go to `rest`.
template <const auto& curve, class V>
HWY_INLINE V curve_at(V fraction, V* rest = nullptr) {
    using Columns = CurveColumns<curve>;
    constexpr int above_bend = 32 - Columns::bend_bits;
    const hn::DFromV<V> d;
    const V offset = hn::And(fraction, hn::Set(d, (1 << curve.offset_bits) - 1));
    const V squared = hn::ShiftLeft<squared_bits - curve.offset_bits>(offset);
    // The upper bits keep all their products with one another, and each product with a lower bit comes twice.
    const V upper = hn::ShiftRight<9>(squared);
    const V half_square = hn::ShiftRight<1>(upper * upper) + partial_square<8, 2>(squared);
    const V piece = hn::ShiftRight<curve.offset_bits>(fraction);
    const V start = look_up<curve.pieces.size()>(Columns::starts.data(), piece);
    const V shape = look_up<curve.pieces.size()>(Columns::shapes.data(), piece);
    const V slope = hn::ShiftRight<Columns::bend_bits>(shape);
    const V bend = hn::ShiftRight<above_bend>(hn::ShiftLeft<above_bend>(shape));
    const V fine = hn::Add(hn::Mul(slope, hn::And(offset, hn::Set(d, 511))), hn::Mul(bend, half_square));
    const V coarse =
        hn::Add(hn::ShiftLeftSame(start, curve.start_shift - 9), hn::Mul(slope, hn::ShiftRight<9>(offset)));
    const V biased = hn::Add(fine, hn::Set(d, curve.bias));
    if (rest != nullptr) *rest = hn::And(biased, hn::Set(d, 511));
    return hn::Add(coarse, hn::ShiftRight<9>(biased));
}

// The unit has no subnormal numbers, so such a result is the square of another.
template <class D, class V>
HWY_INLINE V single_power_of_two(D d, V a) {
    const hn::RebindToSigned<D> di;
    const auto is_tiny = hn::Lt(a, hn::Set(d, -126.0F));
    const V number = hn::IfThenZeroElse(hn::IsNaN(a), hn::IfThenElse(is_tiny, hn::Mul(a, hn::Set(d, 0.5F)), a));
    const V bounded = hn::Clamp(number, hn::Set(d, -126.0F), hn::Set(d, 128.0F));
    const auto fraction_mask = hn::Set(di, 0x7f'ffff);
    auto fixed = hn::ConvertTo(di, hn::Mul(bounded, hn::Set(d, 0x1p23F)));
    // It negates a fraction by inverting its bits.
    const auto is_whole = hn::Eq(hn::And(fixed, fraction_mask), hn::Zero(di));
    fixed = hn::Add(fixed, hn::IfThenZeroElse(is_whole, hn::BroadcastSignBit(fixed)));
    const auto exponent = hn::Add(hn::AndNot(fraction_mask, fixed), hn::Set(di, 126 << 23));
    const auto significand = hn::ShiftRight<6>(curve_at<power_curve>(hn::And(fixed, fraction_mask)));
    const V power = hn::BitCast(d, hn::Add(exponent, significand));
    const V factor = hn::IfThenElse(is_tiny, power, hn::Set(d, 1.0F));
    return hn::IfThenElse(hn::IsNaN(a), a, hn::Mul(power, factor));
}

// Likewise, a subnormal source is scaled.
template <class D, class V>
HWY_INLINE V single_reciprocal_root(D d, V a) {
    const hn::RebindToSigned<D> di;
    const V one = hn::Set(d, 1.0F);
    const V scale = hn::IfThenElse(hn::Lt(a, hn::Set(d, 0x1p-126F)), hn::Set(d, 0x1p12F), one);
    const V scaled = hn::Abs(hn::Mul(a, hn::Mul(scale, scale)));
    const auto above_one = hn::Sub(hn::BitCast(di, scaled), hn::BitCast(di, one));
    const auto fraction = hn::And(above_one, hn::Set(di, 0xff'ffff));
    const auto significand = hn::IfThenElse(hn::Eq(fraction, hn::Zero(di)), hn::Set(di, 1 << 24),
                                            hn::ShiftRight<7>(curve_at<reciprocal_root_curve>(fraction)));
    const auto exponent = hn::ShiftLeft<23>(hn::Sub(hn::Set(di, 125), hn::ShiftRight<24>(above_one)));
    const V root = hn::Mul(hn::BitCast(d, hn::Add(exponent, significand)), scale);
    const V infinity = hn::Set(d, std::numeric_limits<f32>::infinity());
    const V result = hn::IfThenElse(hn::Or(hn::Eq(a, hn::Zero(d)), hn::Eq(a, infinity)), hn::Xor(a, infinity), root);
    return hn::IfThenElse(hn::Ge(a, hn::Zero(d)), result, hn::Set(d, std::numeric_limits<f32>::quiet_NaN()));
}

// These two work on the upper words of doubles, and have no subnormal numbers.
template <class V>
HWY_INLINE V with_special_seeds(V word, V seed) {
    const hn::DFromV<V> d;
    const V infinity = hn::Set(d, 0x7ff0'0000);
    const V size = hn::And(word, hn::Set(d, 0x7fff'ffff));
    seed = hn::IfThenElse(hn::Eq(hn::And(word, infinity), hn::Zero(d)), infinity, seed);
    seed = hn::Or(hn::IfThenZeroElse(hn::Eq(size, infinity), seed), hn::Xor(word, size));
    return hn::IfThenElse(hn::Gt(size, infinity), hn::Set(d, 0x7fff'ffff), seed);
}

template <class V>
HWY_INLINE V reciprocal_seed(V word) {
    const hn::DFromV<V> d;
    const V fraction = hn::ShiftLeft<3>(hn::And(word, hn::Set(d, 0xf'ffff)));
    const V exponent = hn::Set(d, 2044 << 20) - hn::And(word, hn::Set(d, 0x7ff0'0000));
    const V seed = exponent + hn::ShiftRight<9>(curve_at<reciprocal_curve>(fraction));
    return with_special_seeds(word, hn::IfThenZeroElse(hn::Lt(seed, hn::Set(d, 1 << 20)), seed));
}

template <class V>
HWY_INLINE V reciprocal_root_seed(V word) {
    const hn::DFromV<V> d;
    const V size = hn::And(word, hn::Set(d, 0x7fff'ffff));
    const V above_one = size - hn::Set(d, 1023 << 20);
    const V fraction = hn::ShiftLeft<3>(hn::And(above_one, hn::Set(d, 0x1f'ffff)));
    const V significand = hn::IfThenElse(hn::Eq(fraction, hn::Zero(d)), hn::Set(d, 1 << 21),
                                         hn::ShiftRight<10>(curve_at<reciprocal_root_curve>(fraction)));
    const V seed = hn::ShiftLeft<20>(hn::Set(d, 1021) - hn::ShiftRight<21>(above_one)) + significand;
    const auto is_negative = hn::And(hn::Ne(word, size), hn::Ge(size, hn::Set(d, 1 << 20)));
    return hn::IfThenElse(is_negative, hn::Set(d, 0x7fff'ffff), with_special_seeds(word, seed));
}

// From a result that was rounded to the nearest, and is not negative, to the one that is cut off.
template <class V>
HWY_INLINE V cut_off(V nearest, V error) {
    const hn::RebindToSigned<hn::DFromV<V>> di;
    return hn::BitCast(hn::DFromV<V>{}, hn::BitCast(di, nearest) + hn::BroadcastSignBit(hn::BitCast(di, error)));
}

// A cosine is the sine of a quarter turn more.
template <class V>
HWY_INLINE V single_sine(V a, bool is_cosine) {
    const hn::DFromV<V> d;
    const hn::RebindToSigned<decltype(d)> di;
    // Beyond these, the turns have no fraction that counts.
    const V angle = hn::Clamp(hn::Abs(a), hn::Set(d, 0x1p-30F), hn::Set(d, 0x1p30F));
    const V per_radian = hn::Set(d, static_cast<f32>(turns_in_a_radian));
    const V nearest = angle * per_radian;
    const V turns = cut_off(nearest, fused_multiply_add(angle, per_radian, hn::Neg(nearest)));
    const auto fixed = hn::ConvertInRangeTo(di, (turns - hn::Floor(turns)) * hn::Set(d, 0x1p25F)) +
                       hn::Set(di, is_cosine ? 1 << 23 : 0);
    const auto mirrored = hn::Xor(fixed, hn::BroadcastSignBit(hn::ShiftLeft<8>(fixed)));
    auto rest = hn::Zero(di);
    const auto upper = curve_at<sine_curve>(hn::And(mirrored, hn::Set(di, 0x7f'ffff)), &rest);
    // Each part fits an f32.
    const V high = hn::ConvertTo(d, hn::And(upper, hn::Set(di, ~31))) * hn::Set(d, 0x1p-28F);
    const V low =
        hn::ConvertTo(d, hn::Or(hn::ShiftLeft<9>(hn::And(upper, hn::Set(di, 31))), rest)) * hn::Set(d, 0x1p-37F);
    const V size = cut_off(high + low, low - (high + low - high));
    const V signs = hn::Xor(hn::BitCast(d, hn::ShiftLeft<7>(fixed)), is_cosine ? hn::Zero(d) : a);
    return hn::IfThenElse(hn::IsFinite(a), hn::Xor(size, hn::And(signs, hn::SignBit(d))), from_bits<V>(0x7fff'ffff));
}

template <class V>
HWY_INLINE V single_logarithm(V a) {
    const hn::DFromV<V> d;
    const hn::RebindToSigned<decltype(d)> di;
    const auto is_tiny = hn::Lt(a, hn::Set(d, 0x1p-126F));
    const auto bits = hn::BitCast(di, hn::IfThenElse(is_tiny, hn::Mul(a, hn::Set(d, 0x1p24F)), a));
    auto rest = hn::Zero(di);
    const auto upper = curve_at<logarithm_curve>(hn::And(bits, hn::Set(di, 0x7f'ffff)), &rest);
    const auto join = [](auto wide, auto high, auto low, auto exponent) HWY_ATTR {
        const auto unit = hn::Set(wide, 0x1p-36);
        const auto sum = hn::Add(hn::Add(hn::Mul(high, hn::Set(wide, 0x1p-29)), hn::Mul(low, unit)), exponent);
        // It negates by inverting the bits.
        const auto size = hn::IfThenElse(hn::Lt(sum, hn::Zero(wide)), hn::Sub(hn::Neg(sum), unit), sum);
        return hn::CopySign(first_24_bits(size), sum);
    };
    V result = in_doubles(d, join, upper, hn::ShiftRight<2>(rest), hn::Sub(hn::ShiftRight<23>(bits), hn::Set(di, 127)));
    result = hn::IfThenElse(is_tiny, hn::Sub(result, hn::Set(d, 24.0F)), result);
    result = hn::IfThenZeroElse(hn::Eq(a, hn::Set(d, 1.0F)), hn::IfThenElse(hn::IsInf(a), a, result));
    result = hn::IfThenElse(hn::Eq(a, hn::Zero(d)), hn::Neg(hn::Inf(d)), result);
    return hn::IfThenElse(hn::Ge(a, hn::Zero(d)), result, hn::NaN(d));
}

}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
