// Vector code for arithmetic on f16 and bf16, which is done in f32, and for the modifiers of min and max.
#include "sim/isa/vector/handlers.hpp"
#include "sim/isa/vector/targets.hpp"

#include <hwy/foreach_target.h>

#include "sim/isa/vector/narrow_floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

using vectorized::ModifiedOperation;

template <class V>
HWY_INLINE V modified_extreme(const ModifiedOperation& form, V a, V b) {
    const hn::DFromV<V> d;
    const bool least = form.operation == Operation::min;
    const V result = form.xor_sign ? hn::CopySignToAbs(extreme_of(hn::Abs(a), hn::Abs(b), least), hn::Xor(a, b))
                                   : extreme_of(a, b, least);
    return form.keeps_nan ? hn::IfThenElse(hn::IsEitherNaN(a, b), hn::NaN(d), result) : result;
}

// A product of two bf16 may lie outside the range of f32, but then no last bit is needed.
template <bool bfloat, class V>
HWY_INLINE V half_multiply_add(V a, V b, V c) {
    const hn::DFromV<V> d;
    const hn::RebindToUnsigned<decltype(d)> du;
    const V sum = bfloat ? fused_multiply_add(a, b, c) : hn::MulAdd(a, b, c);
    // Only a sum that looks like a tie can round wrongly. With a branch, the next instruction need not wait to know.
    const auto may_be_tie = hn::Eq(hn::ShiftLeft<20>(hn::BitCast(du, sum)), hn::Zero(du));
    const auto is_inexact = hn::Ne(error_of(sum, a * b, c), hn::Zero(d));
    return HWY_LIKELY(hn::AllFalse(d, hn::And(hn::RebindMask(d, may_be_tie), is_inexact))) ? sum
                                                                                           : to_odd(sum, a * b, c);
}

// An f32 has over twice the digits of a half, so a sum or a product that is rounded twice is still right.
template <bool bfloat, class V>
HWY_INLINE V unrounded_half(const ModifiedOperation& form, V a, V b, V c) {
    if (form.operation == Operation::mad) return half_multiply_add<bfloat>(a, b, c);
    if (form.operation == Operation::add) return a + b;
    if (form.operation == Operation::mul) return a * b;
    if (form.operation == Operation::sub) return a - b;
    if (form.operation == Operation::neg) return hn::Neg(a);
    return form.operation == Operation::abs ? hn::Abs(a) : modified_extreme(form, a, b);
}

template <bool bfloat, class V>
HWY_INLINE V flushed_halves(V cells) {
    const hn::Repartition<u16, hn::DFromV<V>> d;
    const auto halves = hn::BitCast(d, cells);
    const auto is_tiny = hn::Eq(hn::And(halves, hn::Set(d, bfloat ? 0x7f80 : 0x7c00)), hn::Zero(d));
    return hn::BitCast(hn::DFromV<V>{}, hn::IfThenElse(is_tiny, hn::And(halves, hn::Set(d, 0x8000)), halves));
}

template <bool bfloat, class V>
HWY_INLINE V on_low_halves(const ModifiedOperation& form, V a, V b, V c) {
    const auto widen = [](V cells) HWY_ATTR { return bfloat ? bfloat_to_single(cells) : half_to_single(cells); };
    auto result = unrounded_half<bfloat>(form, widen(a), widen(b), widen(c));
    if (form.saturate) result = clamped_to_unit(result);
    if (form.relu) result = rectified(result);
    return bfloat ? single_to_bfloat(result) : single_to_half(result);
}

template <bool bfloat>
constexpr auto on_halves = [](auto, const ModifiedOperation& form, auto a, auto b, auto c) HWY_ATTR {
    if (form.ftz) {
        a = flushed_halves<bfloat>(a);
        b = flushed_halves<bfloat>(b);
        c = flushed_halves<bfloat>(c);
    }
    auto result = on_low_halves<bfloat>(form, a, b, c);
    if (form.elements == 2) {
        const auto high =
            on_low_halves<bfloat>(form, hn::ShiftRight<16>(a), hn::ShiftRight<16>(b), hn::ShiftRight<16>(c));
        result = hn::Or(result, hn::ShiftLeft<16>(high));
    }
    return form.ftz ? flushed_halves<bfloat>(result) : result;
};

constexpr auto on_singles = [](auto, const ModifiedOperation& form, auto a, auto b) HWY_ATTR {
    return modified_extreme(form, form.ftz ? Format<Flushed>::read(a) : a, form.ftz ? Format<Flushed>::read(b) : b);
};

Handler modified_handler(ptx::Type type) {
    if (type == ptx::Type::f32) return per_vector_with<ModifiedOperation, Single, f32, f32>(on_singles);
    return type == ptx::Type::bf16 || type == ptx::Type::bf16x2
               ? per_vector_with<ModifiedOperation, u32, u32, u32, u32>(on_halves<true>)
               : per_vector_with<ModifiedOperation, u32, u32, u32, u32>(on_halves<false>);
}

}  // namespace
}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpchalk {

HWY_EXPORT(modified_handler);

Handler vectorized::modified(ptx::Type type) {
    return HWY_DYNAMIC_DISPATCH(modified_handler)(type);
}

}  // namespace warpchalk
#endif
