// Between floats and narrower ones, as vector code. A half lies in the low bits of a 32-bit lane.
// It is compiled once per target, as per_vector.hpp is.
#if defined(WARPCHALK_NARROW_FLOATS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPCHALK_NARROW_FLOATS_HPP
#undef WARPCHALK_NARROW_FLOATS_HPP
#else
#define WARPCHALK_NARROW_FLOATS_HPP
#endif

#include "sim/isa/vector/per_vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {

// Cuts doubles off to the bits that an f32 has.
template <class V>
HWY_INLINE V first_24_bits(V value) {
    const hn::DFromV<V> d;
    return hn::And(value, hn::BitCast(d, hn::Set(hn::RebindToUnsigned<decltype(d)>{}, ~first_lanes(29))));
}

template <class V>
HWY_INLINE auto half_to_single(V cells) {
    const hn::RebindToSigned<hn::DFromV<V>> di;
    const hn::Rebind<f32, decltype(di)> d;
    const auto size = hn::And(hn::BitCast(di, cells), hn::Set(di, 0x7fff));
    const auto rebias =
        hn::IfThenElse(hn::Lt(size, hn::Set(di, 0x7c00)), hn::Set(di, 112 << 23), hn::Set(di, 224 << 23));
    const auto subnormal = hn::BitCast(di, hn::Mul(hn::ConvertTo(d, size), hn::Set(d, 0x1p-24F)));
    const auto bits =
        hn::IfThenElse(hn::Lt(size, hn::Set(di, 0x400)), subnormal, hn::Add(hn::ShiftLeft<13>(size), rebias));
    return hn::CopySignToAbs(hn::BitCast(d, bits), hn::BitCast(d, hn::ShiftLeft<16>(cells)));
}

// Drops the low bits, rounding to the nearest and ties to even.
template <int dropped, class V>
HWY_INLINE V round_off(V bits) {
    const hn::DFromV<V> d;
    const V odd = hn::And(hn::ShiftRight<dropped>(bits), hn::Set(d, 1));
    return hn::ShiftRight<dropped>(hn::Add(hn::Add(bits, odd), hn::Set(d, (1U << (dropped - 1)) - 1)));
}

template <class V>
HWY_INLINE auto single_to_half(V value) {
    const hn::DFromV<V> d;
    const hn::RebindToUnsigned<decltype(d)> du;
    const V size = hn::Min(hn::Abs(value), hn::Set(d, 0x1p16F));
    // The last bit of 0.5 is worth the least half.
    const V shifter = hn::Set(d, 0.5F);
    const auto subnormal = hn::Sub(hn::BitCast(du, hn::Add(size, shifter)), hn::BitCast(du, shifter));
    const auto normal = round_off<13>(hn::Sub(hn::BitCast(du, size), hn::Set(du, 112 << 23)));
    const auto bits = hn::IfThenElse(hn::RebindMask(du, hn::Lt(size, hn::Set(d, 0x1p-14F))), subnormal, normal);
    const auto sign = hn::ShiftLeft<15>(hn::ShiftRight<31>(hn::BitCast(du, value)));
    return hn::IfThenElse(hn::RebindMask(du, hn::IsNaN(value)), hn::Set(du, 0x7fff), hn::Or(bits, sign));
}

template <class V>
HWY_INLINE auto single_to_bfloat(V value) {
    const hn::RebindToUnsigned<hn::DFromV<V>> du;
    return hn::IfThenElse(hn::RebindMask(du, hn::IsNaN(value)), hn::Set(du, 0x7fff),
                          round_off<16>(hn::BitCast(du, value)));
}

}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
