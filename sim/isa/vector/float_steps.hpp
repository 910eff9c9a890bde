// Steps that several families take with vectors of floats.
// It is compiled once per target, as per_vector.hpp is.
#if defined(WARPCHALK_FLOAT_STEPS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPCHALK_FLOAT_STEPS_HPP
#undef WARPCHALK_FLOAT_STEPS_HPP
#else
#define WARPCHALK_FLOAT_STEPS_HPP
#endif

#include <cmath>

#include "sim/isa/formats/float_format.hpp"
#include "sim/isa/vector/per_vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {

template <class V>
HWY_INLINE V from_bits(u64 bits) {
    const hn::DFromV<V> d;
    return hn::BitCast(d, hn::Set(hn::RebindToUnsigned<decltype(d)>{}, bits));
}

// Cuts doubles off to the bits that an f32 has.
template <class V>
HWY_INLINE V first_24_bits(V value) {
    const hn::DFromV<V> d;
    return hn::And(value, hn::BitCast(d, hn::Set(hn::RebindToUnsigned<decltype(d)>{}, ~first_lanes(29))));
}

// Applies `function` to the sources as doubles, and rounds its results.
template <class D, class Function, class... V>
HWY_INLINE hn::Vec<D> in_doubles(D d, const Function& function, V... sources) {
    const hn::Repartition<f64, D> wide;
    const hn::Half<D> half;
    return hn::Combine(d, hn::DemoteTo(half, function(wide, hn::PromoteUpperTo(wide, sources)...)),
                       hn::DemoteTo(half, function(wide, hn::PromoteLowerTo(wide, sources)...)));
}

// What `sum` lacks of a + b.
template <class V>
HWY_INLINE V error_of(V sum, V a, V b) {
    const V b_part = sum - a;
    return (a - (sum - b_part)) + (b - b_part);
}

// Sets the last bit of `sum`, which is a + b, if it is inexact. Narrowing it then rounds only once.
template <class V>
HWY_INLINE V to_odd(V sum, V a, V b) {
    const hn::DFromV<V> d;
    const hn::RebindToUnsigned<decltype(d)> du;
    const V error = error_of(sum, a, b);
    const auto towards_zero =
        hn::BitCast(du, sum) - hn::ShiftRight<8 * sizeof(hn::TFromV<V>) - 1>(hn::BitCast(du, hn::Xor(sum, error)));
    const V odd = hn::BitCast(d, hn::Or(towards_zero, hn::Set(du, 1)));
    return hn::IfThenElse(hn::Gt(hn::Abs(error), hn::Zero(d)), odd, sum);
}

template <class V>
HWY_INLINE V fused_multiply_add(V a, V b, V c) {
#if HWY_NATIVE_FMA
    return hn::MulAdd(a, b, c);
#else
    const hn::DFromV<V> d;
    // There the C library has no instruction to call on, and is slow.
    if constexpr (HWY_ARCH_WASM && sizeof(hn::TFromV<V>) == 4) {
        const auto exactly = [](auto, auto x, auto y, auto z) HWY_ATTR { return to_odd(x * y + z, x * y, z); };
        return in_doubles(d, exactly, a, b, c);
    }
    std::array<std::array<hn::TFromV<V>, hn::MaxLanes(d)>, 3> terms;
    hn::StoreU(a, d, terms[0].data());
    hn::StoreU(b, d, terms[1].data());
    hn::StoreU(c, d, terms[2].data());
    for (std::size_t i = 0; i < hn::MaxLanes(d); ++i) terms[0][i] = std::fma(terms[0][i], terms[1][i], terms[2][i]);
    return hn::LoadU(d, terms[0].data());
#endif
}

// The sign is put back because an emulated rounding may lose that of a zero.
template <class V>
HWY_INLINE V to_whole(V a, Rounding rounding) {
    if (rounding == Rounding::nearest) return hn::CopySign(hn::Round(a), a);
    if (rounding == Rounding::zero) return hn::CopySign(hn::Trunc(a), a);
    return hn::CopySign(rounding == Rounding::down ? hn::Floor(a) : hn::Ceil(a), a);
}

// What `.sat` does: a NaN becomes 0.
template <class V>
HWY_INLINE V clamped_to_unit(V a) {
    const hn::DFromV<V> d;
    return hn::IfThenElseZero(hn::Gt(a, hn::Zero(d)), hn::Min(a, hn::Set(d, 1)));
}

// What `.relu` does: a NaN stays.
template <class V>
HWY_INLINE V rectified(V a) {
    return hn::IfThenZeroElse(hn::Le(a, hn::Zero(hn::DFromV<V>{})), a);
}

// A number beats a NaN, and -0 is less than +0.
template <class V>
HWY_INLINE V extreme_of(V a, V b, bool least) {
    const auto take_b = hn::Or(least ? hn::Lt(b, a) : hn::Gt(b, a), hn::IsNaN(a));
    return hn::IfThenElse(hn::Eq(a, b), least ? hn::Or(a, b) : hn::And(a, b), hn::IfThenElse(take_b, b, a));
}

}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
