// Vector code for f16, f32 and f64 arithmetic. Every target gives the same bits, those of NaNs included.
#include <cmath>

#include "sim/isa/vector/handlers.hpp"
#include "sim/isa/vector/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/isa/vector/floating.cpp"
#include <hwy/foreach_target.h>

#include "sim/isa/vector/interpolation.hpp"
#include "sim/isa/vector/per_vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

template <class V>
constexpr bool is_double = sizeof(hn::TFromV<V>) == 8;

template <class V>
HWY_INLINE V from_bits(u64 bits) {
    const hn::DFromV<V> d;
    return hn::BitCast(d, hn::Set(hn::RebindToUnsigned<decltype(d)>{}, bits));
}

// An f64 result that is not a number is the last of `sources` that is not, quieted; failing that, a negative NaN.
// An f32 result is left to its Format.
template <class V, class... Sources>
HWY_INLINE V propagate(V result, Sources... sources) {
    if constexpr (is_double<V>) {
        if (HWY_UNLIKELY(!hn::AllFalse(hn::DFromV<V>{}, hn::IsNaN(result)))) {
            V nan = from_bits<V>(0xfff8'0000'0000'0000);
            ((nan = hn::IfThenElse(hn::IsNaN(sources), sources, nan)), ...);
            return hn::IfThenElse(hn::IsNaN(result), hn::Or(nan, from_bits<V>(u64{1} << 51)), result);
        }
    }
    return result;
}

// For terms that have been widened: the product is exact, and the sum has its last bit set if it is inexact, so
// that narrowing it rounds only once.
template <class V>
HWY_INLINE V multiply_add_to_odd(V a, V b, V c) {
    const hn::DFromV<V> d;
    const hn::RebindToUnsigned<decltype(d)> du;
    const V product = hn::Mul(a, b);
    const V sum = hn::Add(product, c);
    const V c_part = hn::Sub(sum, product);
    const V error = hn::Add(hn::Sub(product, hn::Sub(sum, c_part)), hn::Sub(c, c_part));
    const auto towards_zero = hn::Sub(
        hn::BitCast(du, sum), hn::ShiftRight<8 * sizeof(hn::TFromV<V>) - 1>(hn::BitCast(du, hn::Xor(sum, error))));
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
    if constexpr (HWY_ARCH_WASM && !is_double<V>) {
        return in_doubles(d, [](auto, auto... terms) HWY_ATTR { return multiply_add_to_odd(terms...); }, a, b, c);
    }
    std::array<std::array<hn::TFromV<V>, hn::MaxLanes(d)>, 3> terms;
    hn::StoreU(a, d, terms[0].data());
    hn::StoreU(b, d, terms[1].data());
    hn::StoreU(c, d, terms[2].data());
    for (std::size_t i = 0; i < hn::MaxLanes(d); ++i) terms[0][i] = std::fma(terms[0][i], terms[1][i], terms[2][i]);
    return hn::LoadU(d, terms[0].data());
#endif
}

constexpr auto add = [](auto, auto a, auto b) HWY_ATTR { return propagate(hn::Add(a, b), a, b); };
constexpr auto sub = [](auto, auto a, auto b) HWY_ATTR { return propagate(hn::Sub(a, b), a, b); };
constexpr auto mul = [](auto, auto a, auto b) HWY_ATTR { return propagate(hn::Mul(a, b), a, b); };
constexpr auto fma = [](auto, auto a, auto b, auto c)
                         HWY_ATTR { return propagate(fused_multiply_add(a, b, c), a, c, b); };
constexpr auto div = [](auto, auto a, auto b) HWY_ATTR { return propagate(hn::Div(a, b), b, a); };
constexpr auto rcp = [](auto d, auto a) HWY_ATTR { return propagate(hn::Div(hn::Set(d, 1), a), a); };
constexpr auto sqrt = [](auto, auto a) HWY_ATTR { return propagate(hn::Sqrt(a), a); };
constexpr auto abs = [](auto, auto a) HWY_ATTR { return propagate(hn::Abs(a), a); };
constexpr auto neg = [](auto, auto a) HWY_ATTR { return propagate(hn::Neg(a), a); };

// A number beats a NaN, and -0 is less than +0.
template <bool least>
constexpr auto extreme = [](auto, auto a, auto b) HWY_ATTR {
    const auto take_b = hn::Or(least ? hn::Lt(b, a) : hn::Gt(b, a), hn::IsNaN(a));
    const auto tie = least ? hn::Or(a, b) : hn::And(a, b);
    return propagate(hn::IfThenElse(hn::Eq(a, b), tie, hn::IfThenElse(take_b, b, a)), a, b);
};

// As the hardware does it: a times a flushed reciprocal, with both scaled if b is subnormal or, for .full, huge.
template <bool full_range>
constexpr auto fast_div = [](auto d, auto a, auto b) HWY_ATTR {
    auto scale = hn::IfThenElse(hn::Lt(hn::Abs(b), hn::Set(d, 0x1p-126F)), hn::Set(d, 0x1p24F), hn::Set(d, 1.0F));
    if constexpr (full_range)
        scale = hn::IfThenElse(hn::Gt(hn::Abs(b), hn::Set(d, 0x1p126F)), hn::Set(d, 0.25F), scale);
    return hn::Mul(hn::Mul(a, scale), Format<Flushed>::read(hn::Div(hn::Set(d, 1.0F), hn::Mul(b, scale))));
};

constexpr auto rsqrt = [](auto d, auto a) HWY_ATTR {
    if constexpr (is_double<decltype(a)>) {
        return propagate(hn::Div(hn::Set(d, 1.0), hn::Sqrt(a)), a);
    } else {
        return single_reciprocal_root(d, a);
    }
};

constexpr auto ex2 = [](auto d, auto a) HWY_ATTR { return single_power_of_two(d, a); };

// The hardware rounds as if exponents had no lower limit, and then flushes. That matters only where a result has been
// rounded up to the least normal number, and doubling the first and third sources brings out the bit that decides it.
template <class Meaning>
constexpr auto flushing = [](auto d, auto a, auto b, auto... c) HWY_ATTR {
    const auto result = Meaning{}(d, a, b, c...);
    if (HWY_LIKELY(hn::AllFalse(d, hn::Eq(hn::Abs(result), hn::Set(d, 0x1p-126F))))) return result;
    const auto doubled = Meaning{}(d, hn::Add(a, a), b, hn::Add(c, c)...);
    return hn::IfThenElse(hn::Lt(hn::Abs(doubled), hn::Set(d, 0x1p-125F)), hn::And(result, hn::SignBit(d)), result);
};

template <class T, class... In, class Meaning>
Handler scaling_handler(Meaning meaning) {
    if constexpr (std::is_same_v<T, Flushed>) {
        return per_vector<T, In...>(flushing<Meaning>);
    } else {
        return per_vector<T, In...>(meaning);
    }
}

template <class T>
Handler exact_handler(Operation operation) {
    switch (operation) {
        case Operation::add:
            return per_vector<T, T, T>(add);
        case Operation::sub:
            return per_vector<T, T, T>(sub);
        case Operation::mul:
            return scaling_handler<T, T, T>(mul);
        case Operation::mad:
            return scaling_handler<T, T, T, T>(fma);
        case Operation::div:
            return scaling_handler<T, T, T>(div);
        case Operation::rcp:
            return per_vector<T, T>(rcp);
        case Operation::sqrt:
            return per_vector<T, T>(sqrt);
        case Operation::min:
            return per_vector<T, T, T>(extreme<true>);
        case Operation::max:
            return per_vector<T, T, T>(extreme<false>);
        case Operation::abs:
            return per_vector<T, T>(abs);
        case Operation::neg:
            return per_vector<T, T>(neg);
        case Operation::rsqrt:
            return per_vector<T, T>(rsqrt);
        default:
            return nullptr;
    }
}

template <class T>
Handler single_handler(Operation operation) {
    switch (operation) {
        case Operation::div_approx:
            return per_vector<T, T, T>(fast_div<false>);
        case Operation::div_full:
            return per_vector<T, T, T>(fast_div<true>);
        case Operation::ex2:
            return per_vector<T, T>(ex2);
        default:
            return exact_handler<T>(operation);
    }
}

template <class V>
HWY_NOINLINE V half_multiply_add(V a, V b, V c) {
    return single_to_half(multiply_add_to_odd(half_to_single(a), half_to_single(b), half_to_single(c)));
}

// Each of these is a product and a sum. The constants are in both halves of a cell.
template <Operation operation, bool is_pair>
constexpr auto on_halves = [](auto d, auto a, auto b, auto c) HWY_ATTR {
    if constexpr (operation == Operation::mul) c = hn::Set(d, 0x8000'8000);
    if constexpr (operation == Operation::add || operation == Operation::sub) {
        c = a;
        a = hn::Set(d, operation == Operation::add ? 0x3c00'3c00 : 0xbc00'bc00);
    }
    const auto low = half_multiply_add(a, b, c);
    if constexpr (!is_pair) return low;
    return hn::Or(
        low, hn::ShiftLeft<16>(half_multiply_add(hn::ShiftRight<16>(a), hn::ShiftRight<16>(b), hn::ShiftRight<16>(c))));
};

template <bool is_pair>
Handler half_handler(Operation operation) {
    switch (operation) {
        case Operation::add:
            return per_vector<u32, u32, u32, u32>(on_halves<Operation::add, is_pair>);
        case Operation::sub:
            return per_vector<u32, u32, u32, u32>(on_halves<Operation::sub, is_pair>);
        case Operation::mul:
            return per_vector<u32, u32, u32, u32>(on_halves<Operation::mul, is_pair>);
        case Operation::mad:
            return per_vector<u32, u32, u32, u32>(on_halves<Operation::mad, is_pair>);
        default:
            return nullptr;
    }
}

template <class T>
Handler special_handler(vectorized::Special function) {
    if (function == vectorized::Special::logarithm)
        return per_vector<T, T>([](auto, auto a) HWY_ATTR { return single_logarithm(a); });
    if (function == vectorized::Special::cosine)
        return per_vector<T, T>([](auto, auto a) HWY_ATTR { return single_sine(a, true); });
    return per_vector<T, T>([](auto, auto a) HWY_ATTR { return single_sine(a, false); });
}

Handler special_function_handler(vectorized::Special function, bool ftz) {
    return ftz ? special_handler<Flushed>(function) : special_handler<Single>(function);
}

Handler floating_handler(Operation operation, ptx::Type type, bool ftz) {
    if (type == ptx::Type::f32) return ftz ? single_handler<Flushed>(operation) : single_handler<Single>(operation);
    if (type == ptx::Type::f16 && !ftz) return half_handler<false>(operation);
    if (type == ptx::Type::f16x2 && !ftz) return half_handler<true>(operation);
    return type == ptx::Type::f64 && !ftz ? exact_handler<f64>(operation) : nullptr;
}

}  // namespace
}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpchalk {

HWY_EXPORT(floating_handler);
HWY_EXPORT(special_function_handler);

Handler vectorized::special_function(Special function, bool ftz) {
    return HWY_DYNAMIC_DISPATCH(special_function_handler)(function, ftz);
}

Handler vectorized::floating(Operation operation, ptx::Type type, bool ftz) {
    return HWY_DYNAMIC_DISPATCH(floating_handler)(operation, type, ftz);
}

}  // namespace warpchalk
#endif
