// Between floats and narrower ones, as vector code. A half lies in the low bits of a 32-bit lane.
// It is compiled once per target, as per_vector.hpp is.
#if defined(WARPCHALK_NARROW_FLOATS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPCHALK_NARROW_FLOATS_HPP
#undef WARPCHALK_NARROW_FLOATS_HPP
#else
#define WARPCHALK_NARROW_FLOATS_HPP
#endif

#include "sim/isa/vector/float_steps.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {

// Which NaN comes of a NaN is left open.
template <class V>
HWY_INLINE auto half_to_single(V cells) {
    const hn::RebindToSigned<hn::DFromV<V>> di;
    const hn::Rebind<f32, decltype(di)> d;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    const auto halves =
        hn::TruncateTo(hn::Rebind<u16, decltype(d)>{}, hn::BitCast(hn::Rebind<u32, decltype(d)>{}, cells));
    return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, decltype(d)>{}, halves));
#else
    const auto size = hn::And(hn::BitCast(di, cells), hn::Set(di, 0x7fff));
    const auto rebias =
        hn::IfThenElse(hn::Lt(size, hn::Set(di, 0x7c00)), hn::Set(di, 112 << 23), hn::Set(di, 224 << 23));
    const auto subnormal = hn::BitCast(di, hn::Mul(hn::ConvertTo(d, size), hn::Set(d, 0x1p-24F)));
    const auto bits =
        hn::IfThenElse(hn::Lt(size, hn::Set(di, 0x400)), subnormal, hn::Add(hn::ShiftLeft<13>(size), rebias));
    return hn::CopySignToAbs(hn::BitCast(d, bits), hn::BitCast(d, hn::ShiftLeft<16>(cells)));
#endif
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
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    const auto halves = hn::DemoteTo(hn::Rebind<hwy::float16_t, decltype(d)>{}, value);
    const auto number = hn::PromoteTo(du, hn::BitCast(hn::Rebind<u16, decltype(d)>{}, halves));
#else
    const V size = hn::Min(hn::Abs(value), hn::Set(d, 0x1p16F));
    // The last bit of 0.5 is worth the least half.
    const V shifter = hn::Set(d, 0.5F);
    const auto subnormal = hn::Sub(hn::BitCast(du, hn::Add(size, shifter)), hn::BitCast(du, shifter));
    const auto normal = round_off<13>(hn::Sub(hn::BitCast(du, size), hn::Set(du, 112 << 23)));
    const auto bits = hn::IfThenElse(hn::RebindMask(du, hn::Lt(size, hn::Set(d, 0x1p-14F))), subnormal, normal);
    const auto number = hn::Or(bits, hn::ShiftLeft<15>(hn::ShiftRight<31>(hn::BitCast(du, value))));
#endif
    return hn::IfThenElse(hn::RebindMask(du, hn::IsNaN(value)), hn::Set(du, 0x7fff), number);
}

template <class V>
HWY_INLINE auto bfloat_to_single(V cells) {
    return hn::BitCast(hn::Rebind<f32, hn::DFromV<V>>{}, hn::ShiftLeft<16>(cells));
}

template <class V>
HWY_INLINE auto single_to_bfloat(V value) {
    const hn::RebindToUnsigned<hn::DFromV<V>> du;
    return hn::IfThenElse(hn::RebindMask(du, hn::IsNaN(value)), hn::Set(du, 0x7fff),
                          round_off<16>(hn::BitCast(du, value)));
}

// An f16 or a bf16, read as an f32.
template <bool bfloat>
struct Half {};
template <bool bfloat>
struct Format<Half<bfloat>> : Format<f32> {
    template <class V>
    static HWY_INLINE V read(V value) {
        const auto cells = hn::BitCast(hn::RebindToUnsigned<hn::DFromV<V>>{}, value);
        return bfloat ? bfloat_to_single(cells) : half_to_single(cells);
    }
};

}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
