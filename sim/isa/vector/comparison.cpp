// Vector code for setp.
#include "sim/isa/vector/handlers.hpp"
#include "sim/isa/vector/targets.hpp"

#include <hwy/foreach_target.h>

#include "sim/isa/vector/narrow_floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

using ptx::Type;

constexpr auto equal = [](auto a, auto b) HWY_ATTR { return hn::Eq(a, b); };
constexpr auto less = [](auto a, auto b) HWY_ATTR { return hn::Lt(a, b); };
constexpr auto less_or_equal = [](auto a, auto b) HWY_ATTR { return hn::Le(a, b); };
constexpr auto less_or_greater = [](auto a, auto b) HWY_ATTR { return hn::Or(hn::Lt(a, b), hn::Gt(a, b)); };
constexpr auto unordered = [](auto a, auto b) HWY_ATTR { return hn::IsEitherNaN(a, b); };

template <class T, class Holds>
HWY_INLINE LaneMask compare_group(const CellOf<T>* a, const CellOf<T>* b) {
    LaneMask result = 0;
    WARPCHALK_UNROLL_CELLS
    for (std::size_t cell = 0; cell < group_cells; cell += hn::MaxLanes(TagOf<T>{}))
        result |= hn::BitsFromMask(TagOf<T>{}, Holds{}(read_cells<T>(a + cell), read_cells<T>(b + cell))) << cell;
    return result;
}

template <class T, class Holds>
HWY_FLATTEN void compare(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    const auto* const a = registers.cells<CellOf<T>>(op.slots[1]);
    const auto* const b = registers.cells<CellOf<T>>(op.slots[2]);
    LaneMask result = compare_group<T, Holds>(a, b);
    if (HWY_UNLIKELY(active >> group_cells))
        result |= compare_group<T, Holds>(a + group_cells, b + group_cells) << group_cells;
    registers.set_predicate(op.slots[0], result ^ -LaneMask{op.mode}, active);
}

template <class T>
Handler integer_comparison(Operation relation) {
    switch (relation) {
        case Operation::equal:
            return compare<std::make_unsigned_t<T>, decltype(equal)>;
        case Operation::less:
            return compare<T, decltype(less)>;
        default:
            return nullptr;
    }
}

template <class T>
Handler float_comparison(Operation relation) {
    switch (relation) {
        case Operation::equal:
            return compare<T, decltype(equal)>;
        case Operation::less:
            return compare<T, decltype(less)>;
        case Operation::less_or_equal:
            return compare<T, decltype(less_or_equal)>;
        case Operation::less_or_greater:
            return compare<T, decltype(less_or_greater)>;
        default:
            return compare<T, decltype(unordered)>;
    }
}

Handler comparison_handler(Operation relation, Type type, bool ftz) {
    switch (type) {
        case Type::b16:
        case Type::u16:
            return integer_comparison<u16>(relation);
        case Type::b32:
        case Type::u32:
            return integer_comparison<u32>(relation);
        case Type::b64:
        case Type::u64:
            return integer_comparison<u64>(relation);
        case Type::s16:
            return integer_comparison<s16>(relation);
        case Type::s32:
            return integer_comparison<s32>(relation);
        case Type::s64:
            return integer_comparison<s64>(relation);
        case Type::f32:
            return ftz ? float_comparison<Flushed>(relation) : float_comparison<f32>(relation);
        case Type::f16:
            return ftz ? nullptr : float_comparison<Half<false>>(relation);
        case Type::bf16:
            return ftz ? nullptr : float_comparison<Half<true>>(relation);
        case Type::f64:
            return float_comparison<f64>(relation);
        default:
            return nullptr;
    }
}

}  // namespace
}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpchalk {

HWY_EXPORT(comparison_handler);

Handler vectorized::comparison(Operation relation, ptx::Type type, bool ftz) {
    return HWY_DYNAMIC_DISPATCH(comparison_handler)(relation, type, ftz);
}

}  // namespace warpchalk
#endif
