// Vector code for f32 and f64 arithmetic. Every target gives the same bits, those of NaNs included.
#include "sim/isa/vector/handlers.hpp"
#include "sim/isa/vector/targets.hpp"

#include <hwy/foreach_target.h>

#include "sim/isa/vector/interpolation.hpp"
#include "sim/isa/vector/per_vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

template <class V>
constexpr bool is_double = sizeof(hn::TFromV<V>) == 8;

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

constexpr auto float_add = [](auto, auto a, auto b) HWY_ATTR { return propagate(hn::Add(a, b), a, b); };
constexpr auto float_sub = [](auto, auto a, auto b) HWY_ATTR { return propagate(hn::Sub(a, b), a, b); };
constexpr auto mul = [](auto, auto a, auto b) HWY_ATTR { return propagate(hn::Mul(a, b), a, b); };
constexpr auto fma = [](auto, auto a, auto b, auto c)
                         HWY_ATTR { return propagate(fused_multiply_add(a, b, c), a, c, b); };
constexpr auto div = [](auto, auto a, auto b) HWY_ATTR { return propagate(hn::Div(a, b), b, a); };
constexpr auto rcp = [](auto d, auto a) HWY_ATTR { return propagate(hn::Div(hn::Set(d, 1), a), a); };
constexpr auto sqrt = [](auto, auto a) HWY_ATTR { return propagate(hn::Sqrt(a), a); };
constexpr auto float_abs = [](auto, auto a) HWY_ATTR { return propagate(hn::Abs(a), a); };
constexpr auto float_neg = [](auto, auto a) HWY_ATTR { return propagate(hn::Neg(a), a); };

template <bool least>
constexpr auto extreme = [](auto, auto a, auto b) HWY_ATTR { return propagate(extreme_of(a, b, least), a, b); };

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
            return per_vector<T, T, T>(float_add);
        case Operation::sub:
            return per_vector<T, T, T>(float_sub);
        case Operation::mul:
            return scaling_handler<T, T, T>(mul);
        case Operation::mad:
            return scaling_handler<T, T, T, T>(fma);
        case Operation::div:
            return scaling_handler<T, T, T>(div);
        case Operation::rcp:
            return per_vector_looped<T, T>(rcp);
        case Operation::sqrt:
            return per_vector_looped<T, T>(sqrt);
        case Operation::min:
            return per_vector<T, T, T>(extreme<true>);
        case Operation::max:
            return per_vector<T, T, T>(extreme<false>);
        case Operation::abs:
            return per_vector<T, T>(float_abs);
        case Operation::neg:
            return per_vector<T, T>(float_neg);
        case Operation::rsqrt:
            return per_vector_looped<T, T>(rsqrt);
        default:
            return nullptr;
    }
}

template <class T>
Handler single_handler(Operation operation) {
    switch (operation) {
        case Operation::div_approx:
            return per_vector_looped<T, T, T>(fast_div<false>);
        case Operation::div_full:
            return per_vector_looped<T, T, T>(fast_div<true>);
        case Operation::ex2:
            return per_vector_looped<T, T>(ex2);
        default:
            return exact_handler<T>(operation);
    }
}

template <Operation operation>
HWY_FLATTEN void seed_doubles(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    const TagOf<s32> d;
    const s32* const sources = registers.cells<s32>(op.slots[1]);
    alignas(64) std::array<u32, max_lanes> words;
    HWY_UNROLL(1)
    for (std::size_t cell = 0; cell < op.cell_count; cell += hn::MaxLanes(d)) {
        const s32* const pairs = sources + 2 * cell;
        const auto word = hn::ConcatOdd(d, hn::Load(d, pairs + hn::MaxLanes(d)), hn::Load(d, pairs));
        const auto seed = operation == Operation::rcp ? reciprocal_seed(word) : reciprocal_root_seed(word);
        hn::Store(hn::BitCast(TagOf<u32>{}, seed), TagOf<u32>{}, &words[cell]);
    }
    store_in_turn(TagOf<u64>{}, registers.cells<u64>(op.slots[0]), active, [&](std::size_t cell) HWY_ATTR {
        return hn::ShiftLeft<32>(hn::PromoteTo(TagOf<u64>{}, read_cells<u32, 8>(&words[cell])));
    });
}

Handler seed_handler(Operation operation) {
    return operation == Operation::rcp ? seed_doubles<Operation::rcp> : seed_doubles<Operation::rsqrt>;
}

constexpr auto logarithm = [](auto, auto a) HWY_ATTR { return single_logarithm(a); };

// Whether a subnormal angle is flushed makes no difference.
Handler special_function_handler(vectorized::Special function, bool ftz) {
    if (function == vectorized::Special::logarithm)
        return ftz ? per_vector_looped<Flushed, Flushed>(logarithm) : per_vector_looped<Single, Single>(logarithm);
    if (function == vectorized::Special::cosine)
        return per_vector_looped<f32, f32>([](auto, auto a) HWY_ATTR { return single_sine(a, true); });
    return per_vector_looped<f32, f32>([](auto, auto a) HWY_ATTR { return single_sine(a, false); });
}

Handler floating_handler(Operation operation, ptx::Type type, bool ftz) {
    if (type == ptx::Type::f32) return ftz ? single_handler<Flushed>(operation) : single_handler<Single>(operation);
    return type == ptx::Type::f64 && !ftz ? exact_handler<f64>(operation) : nullptr;
}

}  // namespace
}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpchalk {

HWY_EXPORT(floating_handler);
HWY_EXPORT(special_function_handler);
HWY_EXPORT(seed_handler);

Handler vectorized::seed(Operation operation) {
    return HWY_DYNAMIC_DISPATCH(seed_handler)(operation);
}

Handler vectorized::special_function(Special function, bool ftz) {
    return HWY_DYNAMIC_DISPATCH(special_function_handler)(function, ftz);
}

Handler vectorized::floating(Operation operation, ptx::Type type, bool ftz) {
    return HWY_DYNAMIC_DISPATCH(floating_handler)(operation, type, ftz);
}

}  // namespace warpchalk
#endif
