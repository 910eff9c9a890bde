// The special function unit's ex2, rsqrt, sin, cos and lg2, bit for bit, as vector code.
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
#include "sim/isa/vector/narrow_floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// `curve.at(fraction) >> 9`, which fits a lane. The bits below go to `rest`.
template <std::size_t count, class V>
HWY_INLINE V curve_at(const Curve<count>& curve, V fraction, V* rest = nullptr) {
    const hn::DFromV<V> d;
    const V offset = hn::And(fraction, hn::Set(d, (1 << squared_bits) - 1));
    V square = hn::Zero(d);
    V bits = hn::ShiftLeft<32 - squared_bits>(offset);
    V product = hn::ShiftRight<2>(offset);
    HWY_UNROLL(15)
    for (int bit = squared_bits - 1; bit >= 2; --bit) {
        square = hn::Add(square, hn::And(product, hn::BroadcastSignBit(bits)));
        bits = hn::ShiftLeft<1>(bits);
        product = hn::ShiftRight<1>(product);
    }
    const V piece = hn::ShiftRight<squared_bits>(fraction);
    const V index = hn::Add(piece, hn::Add(piece, piece));
    const V start = hn::GatherIndex(d, &curve.pieces[0].start, index);
    const V slope = hn::GatherIndex(d, &curve.pieces[0].slope, index);
    const V bend = hn::GatherIndex(d, &curve.pieces[0].bend, index);
    const V fine = hn::Add(hn::Mul(slope, hn::And(offset, hn::Set(d, 511))), hn::Mul(bend, hn::ShiftRight<1>(square)));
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
    const auto significand = hn::ShiftRight<6>(curve_at(power_curve, hn::And(fixed, fraction_mask)));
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
                                            hn::ShiftRight<7>(curve_at(reciprocal_root_curve, fraction)));
    const auto exponent = hn::ShiftLeft<23>(hn::Sub(hn::Set(di, 125), hn::ShiftRight<24>(above_one)));
    const V root = hn::Mul(hn::BitCast(d, hn::Add(exponent, significand)), scale);
    const V infinity = hn::Set(d, std::numeric_limits<f32>::infinity());
    const V result = hn::IfThenElse(hn::Or(hn::Eq(a, hn::Zero(d)), hn::Eq(a, infinity)), hn::Xor(a, infinity), root);
    return hn::IfThenElse(hn::Ge(a, hn::Zero(d)), result, hn::Set(d, std::numeric_limits<f32>::quiet_NaN()));
}

// Applies `function` to the sources as doubles, and rounds its results.
template <class D, class Function, class... V>
HWY_INLINE hn::Vec<D> in_doubles(D d, const Function& function, V... sources) {
    const hn::Repartition<f64, D> wide;
    const hn::Half<D> half;
    return hn::Combine(d, hn::DemoteTo(half, function(wide, hn::PromoteUpperTo(wide, sources)...)),
                       hn::DemoteTo(half, function(wide, hn::PromoteLowerTo(wide, sources)...)));
}

// A cosine is the sine of a quarter turn more.
template <class V>
HWY_NOINLINE V single_sine(V a, bool is_cosine) {
    const hn::DFromV<V> d;
    const hn::RebindToSigned<decltype(d)> di;
    const auto fraction_of_turn = [](auto wide, auto angle) HWY_ATTR {
        const auto turns = first_24_bits(hn::Mul(angle, hn::Set(wide, turns_in_a_radian)));
        return hn::Sub(turns, hn::Floor(turns));
    };
    const V turn = in_doubles(d, fraction_of_turn, hn::IfThenElseZero(hn::IsFinite(a), hn::Abs(a)));
    const auto fixed =
        hn::Add(hn::ConvertTo(di, hn::Mul(turn, hn::Set(d, 0x1p25F))), hn::Set(di, is_cosine ? 1 << 23 : 0));
    const auto mirrored = hn::Xor(fixed, hn::BroadcastSignBit(hn::ShiftLeft<8>(fixed)));
    auto rest = hn::Zero(di);
    const auto upper = curve_at(sine_curve, hn::And(mirrored, hn::Set(di, 0x7f'ffff)), &rest);
    const auto join = [](auto wide, auto high, auto low) HWY_ATTR {
        return first_24_bits(hn::Add(hn::Mul(high, hn::Set(wide, 0x1p-28)), hn::Mul(low, hn::Set(wide, 0x1p-37))));
    };
    const V signs = hn::Xor(hn::BitCast(d, hn::ShiftLeft<7>(fixed)), is_cosine ? hn::Zero(d) : a);
    const V result = hn::Xor(in_doubles(d, join, upper, rest), hn::And(signs, hn::SignBit(d)));
    return hn::IfThenElse(hn::IsFinite(a), result, hn::NaN(d));
}

template <class V>
HWY_NOINLINE V single_logarithm(V a) {
    const hn::DFromV<V> d;
    const hn::RebindToSigned<decltype(d)> di;
    const auto is_tiny = hn::Lt(a, hn::Set(d, 0x1p-126F));
    const auto bits = hn::BitCast(di, hn::IfThenElse(is_tiny, hn::Mul(a, hn::Set(d, 0x1p24F)), a));
    auto rest = hn::Zero(di);
    const auto upper = curve_at(logarithm_curve, hn::And(bits, hn::Set(di, 0x7f'ffff)), &rest);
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
