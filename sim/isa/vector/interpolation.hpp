// The special function unit's ex2 and rsqrt, bit for bit, as vector code.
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

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// `curve.at(fraction) >> 9`, which fits a lane.
template <std::size_t count, class V>
HWY_INLINE V curve_at(const Curve<count>& curve, V fraction) {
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
    return hn::Add(coarse, hn::ShiftRight<9>(hn::Add(fine, hn::Set(d, curve.bias))));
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

}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
