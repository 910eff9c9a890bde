#include "sim/isa/vector/any_format.hpp"

#include <numbers>

#include "sim/isa/vector/targets.hpp"

#include <hwy/foreach_target.h>

#include "sim/isa/vector/any_number.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

using LongMask = hn::Mask<TagOf<s64>>;
constexpr std::size_t long_lanes = hn::MaxLanes(TagOf<s64>{});

// With that element in the low bits.
HWY_INLINE Longs read_element(const NumberFormat& format, const std::byte* cells, std::size_t cell, u32 element) {
    if (format.wide) return read_cells<s64>(reinterpret_cast<const s64*>(cells) + cell);
    const auto narrow = read_cells<s32, 8>(reinterpret_cast<const s32*>(cells) + cell);
    return hn::PromoteTo(TagOf<s64>{}, hn::ShiftRightSame(narrow, static_cast<int>(element * format.floating.bits())));
}

HWY_INLINE auto low_words(Longs cells) {
    return hn::TruncateTo(TagOf<u32, 8>{}, hn::BitCast(TagOf<u64>{}, cells));
}

HWY_INLINE Doubles float_element(FloatFormat format, bool ftz, Longs cells) {
    return float_values(format, ftz ? flush_floats(format, cells) : cells);
}

// Rounded so that narrowing it rounds only once, unless it is to stay a double.
HWY_INLINE Doubles integer_as_double(const Conversion& form, Longs whole) {
    const TagOf<f64> d;
    if (form.from.integer.bits < 64) return hn::ConvertTo(d, whole);
    const Doubles high =
        hn::ConvertTo(d, integer_element({32, form.from.integer.is_signed}, whole, 1)) * doubles_of(0x1p32);
    const Doubles low = hn::ConvertTo(d, integer_element({32, false}, whole));
    return form.to.type == ptx::Type::f64 ? high + low : to_odd(high + low, high, low);
}

HWY_INLINE Longs convert_elements(const Conversion& form, Longs cells, LongMask& left) {
    const TagOf<s64> d;
    Doubles number = doubles_of(0);
    if (form.from.is_float) {
        number = float_element(form.from.floating, form.ftz && form.from.type == ptx::Type::f32, cells);
        left = hn::Or(left, hn::RebindMask(d, hn::IsNaN(number)));
        if (form.to_whole) number = to_whole(number, form.rounding);
    } else {
        const Longs whole = integer_element(form.from.integer, cells);
        if (!form.to.is_float && !form.saturate) return integer_element(form.to.integer, whole);
        number = integer_as_double(form, whole);
    }
    if (!form.to.is_float) {
        const IntegerFormat to{std::min(form.to.integer.bits, 53U), form.to.integer.is_signed};
        const Doubles clamped = hn::Clamp(number, doubles_of(static_cast<f64>(static_cast<s64>(to.lowest()))),
                                          doubles_of(static_cast<f64>(static_cast<s64>(to.highest()))));
        if (form.to.integer.bits == 64) left = hn::Or(left, hn::RebindMask(d, hn::Ne(clamped, number)));
        return hn::ConvertTo(d, clamped);
    }
    if (form.saturate) number = clamped_to_unit(number);
    if (form.relu) number = rectified(number);
    const FloatFormat to = form.to.floating;
    if (to.bits() == 64) return as_longs(number);
    Longs bits = round_floats(to, number, form.rounding);
    if (form.finite) {
        const Longs size = hn::And(bits, longs_of(to.nan()));
        bits = bits - size + hn::Min(size, longs_of(to.largest()));
    }
    return form.ftz && form.to.type == ptx::Type::f32 ? flush_floats(to, bits) : bits;
}

HWY_FLATTEN LaneMask convert_any(const Conversion& form, const Op& op, Registers registers, LaneMask active) {
    const bool may_round_to_double =
        !form.from.is_float && form.from.integer.bits == 64 && form.to.type == ptx::Type::f64;
    if (form.to.type == ptx::Type::tf32 || (may_round_to_double && form.rounding != Rounding::nearest)) return active;
    const TagOf<s64> d;
    const bool from_pair = form.from.elements == 2;
    alignas(64) std::array<s64, max_lanes> results;
    LaneMask left = 0;
    for (u32 element = 0; element < form.to.elements; ++element) {
        const std::byte* cells = registers.cells<std::byte>(op.slots[from_pair ? 1 : form.to.elements - element]);
        for (std::size_t cell = 0; cell < op.cell_count; cell += long_lanes) {
            LongMask unusual = hn::MaskFalse(d);
            Longs bits = convert_elements(form, read_element(form.from, cells, cell, from_pair ? element : 0), unusual);
            if (element != 0)
                bits = hn::Or(hn::ShiftLeftSame(bits, static_cast<int>(form.to.floating.bits())),
                              hn::Load(d, &results[cell]));
            hn::Store(bits, d, &results[cell]);
            left |= hn::BitsFromMask(d, unusual) << cell;
        }
    }
    const auto result = [&](std::size_t cell) HWY_ATTR { return hn::Load(d, &results[cell]); };
    if (form.to.wide) {
        store_in_turn(d, registers.cells<s64>(op.slots[0]), active & ~left, result);
    } else {
        store_in_turn(TagOf<u32, 8>{}, registers.cells<u32>(op.slots[0]), active & ~left,
                      [&](std::size_t cell) HWY_ATTR { return low_words(result(cell)); });
    }
    return active & left;
}

HWY_FLATTEN LaneMask compare_any(const Comparison& form, u32 element, Slot a, Slot b, Registers registers,
                                 LaneMask active) {
    const NumberFormat& format = form.format;
    LaneMask less = 0;
    LaneMask equal = 0;
    LaneMask greater = 0;
    for (std::size_t cell = 0; cell < max_lanes && active >> cell != 0; cell += long_lanes) {
        const auto note = [&](auto x, auto y) HWY_ATTR {
            const hn::DFromV<decltype(x)> d;
            less |= hn::BitsFromMask(d, hn::Lt(x, y)) << cell;
            equal |= hn::BitsFromMask(d, hn::Eq(x, y)) << cell;
            greater |= hn::BitsFromMask(d, hn::Gt(x, y)) << cell;
        };
        const Longs x = read_element(format, registers.cells<std::byte>(a), cell, element);
        const Longs y = read_element(format, registers.cells<std::byte>(b), cell, element);
        if (format.is_float) {
            note(float_element(format.floating, form.ftz, x), float_element(format.floating, form.ftz, y));
        } else {
            const Longs flip = longs_of(format.integer.is_signed ? 0 : u64{1} << 63);
            note(hn::Xor(integer_element(format.integer, x), flip), hn::Xor(integer_element(format.integer, y), flip));
        }
    }
    const auto wanted = [&](Outcomes outcome, LaneMask lanes) { return (form.outcomes & outcome) != 0 ? lanes : 0; };
    return wanted(if_less, less) | wanted(if_equal, equal) | wanted(if_greater, greater) |
           wanted(if_unordered, ~(less | equal | greater));
}

// e^x - 1, for |x| up to 1.
HWY_INLINE Doubles small_expm1(Doubles x) {
    Doubles sum = doubles_of(0);
    HWY_UNROLL(13)
    for (int n = 13; n > 0; --n) sum = (sum + doubles_of(1)) * (x * doubles_of(1.0 / n));
    return sum;
}

HWY_INLINE Doubles approximate(bool is_tanh, Doubles x) {
    const Doubles one = doubles_of(1);
    const Doubles twice = hn::Abs(x + x);
    const Doubles exponent =
        hn::Clamp(is_tanh ? twice * doubles_of(std::numbers::log2e) : x, doubles_of(-200), doubles_of(200));
    const Doubles whole = hn::Trunc(exponent);
    const Doubles rest = (exponent - whole) * doubles_of(std::numbers::ln2);
    const Doubles series = small_expm1(is_tanh ? hn::IfThenElse(hn::Lt(twice, one), twice, rest) : rest);
    Doubles result = (one + series) * as_doubles(hn::ShiftLeft<52>(as_longs(whole + doubles_of(0x1p52 + 1023))));
    if (is_tanh) {
        const Doubles grown = hn::IfThenElse(hn::Lt(twice, one), series, result - one);
        result = hn::CopySign(grown / (grown + doubles_of(2)), x);
    }
    return hn::IfThenElse(hn::IsNaN(x), x, result);
}

constexpr auto approximate_elements = [](auto, const Approximation& form, auto a) HWY_ATTR {
    const FloatFormat format = form.format.floating;
    const Longs cells = hn::PromoteTo(TagOf<s64>{}, a);
    Longs result = longs_of(0);
    for (u32 element = 0; element < form.format.elements; ++element) {
        const auto shift = static_cast<int>(element * format.bits());
        const Doubles source = float_element(format, form.ftz, hn::ShiftRightSame(cells, shift));
        const Longs bits = round_floats(format, approximate(form.is_tanh, source));
        result = hn::Or(result, hn::ShiftLeftSame(form.ftz ? flush_floats(format, bits) : bits, shift));
    }
    return low_words(result);
};

Handler approximation_handler() {
    return looped_handler<sizeof(f64), decltype(approximate_elements), Approximation, u32, s32>;
}

}  // namespace
}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpchalk {

HWY_EXPORT(convert_any);
HWY_EXPORT(compare_any);
HWY_EXPORT(approximation_handler);

LaneMask vectorized::convert(const Conversion& form, const Op& op, Registers registers, LaneMask active) {
    return HWY_DYNAMIC_DISPATCH(convert_any)(form, op, registers, active);
}

LaneMask vectorized::compare(const Comparison& form, u32 element, Slot a, Slot b, Registers registers,
                             LaneMask active) {
    return HWY_DYNAMIC_DISPATCH(compare_any)(form, element, a, b, registers, active);
}

Handler vectorized::approximation() {
    return HWY_DYNAMIC_DISPATCH(approximation_handler)();
}

}  // namespace warpchalk
#endif
