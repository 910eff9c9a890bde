#include "sim/isa/vector/products.hpp"

#include <cstring>

#include "sim/isa/vector/targets.hpp"

#include <hwy/foreach_target.h>

#include "sim/isa/vector/any_number.hpp"
#include "sim/isa/vector/narrow_floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

using vectorized::FragmentCells;
using vectorized::ProductPlan;
using Singles = hn::Vec<TagOf<f32>>;
using Words = hn::Vec<TagOf<s32>>;

constexpr std::size_t single_lanes = hn::MaxLanes(TagOf<f32>{});
constexpr u32 most_elements = 16;
constexpr s32 no_exponent = -1000;

template <class T>
using ByElement = std::array<std::array<T, group_cells>, most_elements>;

struct Terms {
    alignas(64) ByElement<f32> values;
    alignas(64) ByElement<s32> exponents;  // As an f32 has the exponent field's power of two. A zero has none.
};

// Lane 4 line + quarter holds a line's term. In this order, the four lines that a term of the result needs are
// together.
alignas(64) constexpr auto lines_together = [] {
    std::array<s32, group_cells> lanes{};
    for (s32 place = 0; s32& lane : lanes) {
        lane = place % 4 * 8 + place / 4;
        ++place;
    }
    return lanes;
}();

template <u32 parts>
HWY_INLINE Singles single_element(ptx::Type type, Words cells, u32 part) {
    const TagOf<f32> d;
    const Words half = part == 0 ? cells : hn::ShiftRight<16>(cells);
    if (parts == 2) return type == ptx::Type::f16 ? half_to_single(half) : bfloat_to_single(half);
    if (parts == 4) return hn::ConvertTo(d, integer_element({8, type == ptx::Type::s8}, cells, part));
    return hn::BitCast(d, hn::And(cells, hn::Set(TagOf<s32>{}, type == ptx::Type::tf32 ? ~0x1fff : ~0)));
}

// Each cell has so many parts. False if one is not finite.
template <u32 parts>
HWY_NOINLINE bool widen_parts(const FragmentCells& fragment, bool is_other, Registers registers, Terms& terms) {
    const TagOf<s32> d;
    const ptx::Type type = fragment.type;
    const Words least = hn::Set(d, type == ptx::Type::f16 ? 127 - 14 : 1);
    Words greatest = least;
    for (std::size_t first = 0; const Slot slot : fragment.slots) {
        const s32* const source = registers.cells<s32>(slot);
        for (std::size_t cell = 0; cell < group_cells; cell += single_lanes) {
            const Words cells = is_other ? look_up<group_cells>(source, hn::Load(d, &lines_together[cell]))
                                         : hn::Load(d, source + cell);
            HWY_UNROLL(4)
            for (u32 part = 0; part < parts; ++part) {
                const Singles value = single_element<parts>(type, cells, part);
                hn::Store(value, TagOf<f32>{}, &terms.values[first + part][cell]);
                if (parts == 4) continue;
                const Words size = hn::BitCast(d, hn::Abs(value));
                const Words exponent = hn::Max(hn::ShiftRight<23>(size), least);
                greatest = hn::Max(greatest, size);
                hn::Store(hn::IfThenElse(hn::Eq(size, hn::Zero(d)), hn::Set(d, no_exponent), exponent), d,
                          &terms.exponents[first + part][cell]);
            }
        }
        first += parts;
    }
    return hn::AllTrue(d, hn::Lt(greatest, hn::Set(d, 0x7f80'0000)));
}

HWY_INLINE bool widen_terms(const FragmentCells& fragment, bool is_other, Registers registers, Terms& terms) {
    const u32 bytes = ptx::size_of(fragment.type);
    return (bytes == 1   ? widen_parts<4>
            : bytes == 2 ? widen_parts<2>
                         : widen_parts<1>)(fragment, is_other, registers, terms);
}

// Calls `visit(0 or 1, a, b)` with the factors of each term of a pair's two sums.
template <class T, class Visit>
HWY_INLINE void for_each_term(const std::vector<ProductPlan::Step>& steps, const ByElement<T>& own,
                              const ByElement<T>& other, std::size_t cell, const Visit& visit) {
    const TagOf<T> d;
    for (const ProductPlan::Step step : steps) {
        const auto factors = hn::Load(d, &own[step.own][cell]);
        const auto visit_both = [&](auto factor, u32 quarter) HWY_ATTR {
            visit(0, factor, hn::LoadDup128(d, &other[step.other][4 * quarter]));
            visit(1, factor, hn::LoadDup128(d, &other[step.other][4 * quarter + 16]));
        };
        visit_both(hn::Broadcast<0>(factors), 0);
        visit_both(hn::Broadcast<1>(factors), 1);
        visit_both(hn::Broadcast<2>(factors), 2);
        visit_both(hn::Broadcast<3>(factors), 3);
    }
}

// A sum of whole numbers, cut off to an f32. With `sticky`, its last bit tells of those that were lost.
HWY_INLINE Singles cut_sum(Words products, Words addend, bool sticky) {
    const auto cut = [&](auto, Doubles a, Doubles b) HWY_ATTR {
        const Doubles kept = first_24_bits(a + b);
        if (!sticky) return kept;
        return hn::Or(kept, hn::IfThenElseZero(hn::Ne(kept, a + b), from_bits<Doubles>(u64{1} << 29)));
    };
    return in_doubles(TagOf<f32>{}, cut, products, addend);
}

// An f32 holds each product that counts exactly, and 32 bits the sum of the 16 whole numbers that they are cut off to.
HWY_INLINE bool sum_floats(const ProductPlan& plan, const Terms& own, const Terms& other, Registers registers,
                           ByElement<s32>& results) {
    Terms addends;
    if (!widen_terms(plan.addend, false, registers, addends)) return false;
    const TagOf<s32> d;
    const TagOf<f32> real;
    const auto power = [&](Words field) HWY_ATTR { return hn::BitCast(real, hn::ShiftLeft<23>(field)); };
    const bool makes_halves = plan.result.type == ptx::Type::f16;
    const bool rounds_once = makes_halves && plan.addend.type == ptx::Type::f16;
    // The passes are apart, so that many sums are under way at once. Exponents now have twice the bias.
    auto& scales = addends.exponents;
    auto outside = hn::MaskFalse(d);
    for (std::size_t pair = 0; pair < plan.pairs.size(); ++pair) {
        for (std::size_t cell = 0; cell < group_cells; cell += single_lanes) {
            std::array<Words, 2> greatest{hn::Load(d, &scales[2 * pair][cell]) + hn::Set(d, 127),
                                          hn::Load(d, &scales[2 * pair + 1][cell]) + hn::Set(d, 127)};
            for_each_term(plan.pairs[pair], own.exponents, other.exponents, cell,
                          [&](u32 side, Words a, Words b)
                              HWY_ATTR { greatest[side] = hn::Max(greatest[side], a + b); });
            HWY_UNROLL(2)
            for (u32 side = 0; side < 2; ++side) {
                const Words scale = hn::Clamp(greatest[side], hn::Set(d, 254 - 75), hn::Set(d, 254 + 100));
                outside = hn::Or(outside, hn::And(hn::Ne(scale, greatest[side]), hn::Gt(greatest[side], hn::Zero(d))));
                hn::Store(scale - hn::Set(d, 127 + 25), d, &scales[2 * pair + side][cell]);
            }
        }
    }
    if (!hn::AllFalse(d, outside)) return false;

    for (std::size_t pair = 0; pair < plan.pairs.size(); ++pair) {
        for (std::size_t cell = 0; cell < group_cells; cell += single_lanes) {
            const auto unit = [&](u32 side) HWY_ATTR { return hn::Load(d, &scales[2 * pair + side][cell]); };
            const std::array<Singles, 2> to_units{power(hn::Set(d, 254) - unit(0)), power(hn::Set(d, 254) - unit(1))};
            const auto in_units = [&](u32 side, Singles term)
                                      HWY_ATTR { return hn::ConvertInRangeTo(d, term * to_units[side]); };
            std::array<Words, 2> sums{hn::Zero(d), hn::Zero(d)};
            for_each_term(plan.pairs[pair], own.values, other.values, cell,
                          [&](u32 side, Singles a, Singles b)
                              HWY_ATTR { sums[side] = sums[side] + in_units(side, a * b); });
            const auto total = [&](u32 side) HWY_ATTR {
                const Words addend = in_units(side, hn::Load(real, &addends.values[2 * pair + side][cell]));
                return cut_sum(sums[side], addend, rounds_once) * power(unit(side));
            };
            const Singles first = total(0);
            const Singles second = total(1);
            if (makes_halves) {
                const auto both = hn::Or(single_to_half(first), hn::ShiftLeft<16>(single_to_half(second)));
                hn::Store(hn::BitCast(d, both), d, &results[pair][cell]);
            } else {
                hn::Store(hn::BitCast(d, first), d, &results[2 * pair][cell]);
                hn::Store(hn::BitCast(d, second), d, &results[2 * pair + 1][cell]);
            }
        }
    }
    return true;
}

// An f32 holds a sum of 32 products of bytes exactly.
HWY_INLINE void sum_integers(const ProductPlan& plan, const Terms& own, const Terms& other, Registers registers,
                             ByElement<s32>& results) {
    const TagOf<s32> d;
    for (std::size_t pair = 0; pair < plan.pairs.size(); ++pair) {
        for (std::size_t cell = 0; cell < group_cells; cell += single_lanes) {
            std::array<Singles, 2> sums{hn::Zero(TagOf<f32>{}), hn::Zero(TagOf<f32>{})};
            for_each_term(plan.pairs[pair], own.values, other.values, cell,
                          [&](u32 side, Singles a, Singles b) HWY_ATTR { sums[side] = hn::MulAdd(a, b, sums[side]); });
            HWY_UNROLL(2)
            for (u32 side = 0; side < 2; ++side) {
                const Words sum = hn::ConvertInRangeTo(d, sums[side]);
                const Words addend = hn::Load(d, registers.cells<s32>(plan.addend.slots[2 * pair + side]) + cell);
                hn::Store(plan.saturates ? hn::SaturatedAdd(sum, addend) : sum + addend, d,
                          &results[2 * pair + side][cell]);
            }
        }
    }
}

HWY_INLINE bool multiply_doubles(const ProductPlan& plan, Registers registers) {
    const hn::CappedTag<f64, 4> d;
    alignas(64) ByElement<f64> results;
    auto nans = hn::MaskFalse(d);
    for (std::size_t element = 0; element < plan.result.slots.size(); ++element) {
        const f64* sums = registers.cells<f64>(plan.addend.slots[element]);
        for (const ProductPlan::Step step : plan.pairs[element / 2]) {
            const f64* const own = registers.cells<f64>(plan.own.slots[step.own]);
            const f64* const other = registers.cells<f64>(plan.other.slots[step.other]) + 4 * (element % 2);
            for (std::size_t first = 0; first < 4; first += hn::MaxLanes(d)) {
                // A gather of so few is slower.
                const auto factors = [&](u32 quarter) HWY_ATTR {
                    auto factor = hn::Set(d, other[8 * first + quarter]);
                    HWY_UNROLL(4)
                    for (std::size_t lane = 1; lane < hn::MaxLanes(d); ++lane)
                        factor = hn::IfThenElse(hn::FirstN(d, lane), factor,
                                                hn::Set(d, other[8 * (first + lane) + quarter]));
                    return factor;
                };
                const std::array terms{factors(0), factors(1), factors(2), factors(3)};
                for (std::size_t line = 0; line < group_cells; line += 4) {
                    auto sum = hn::Load(d, sums + line + first);
                    HWY_UNROLL(4)
                    for (u32 quarter = 0; quarter < 4; ++quarter)
                        sum = fused_multiply_add(hn::Set(d, own[line + quarter]), terms[quarter], sum);
                    nans = hn::Or(nans, hn::IsNaN(sum));
                    hn::Store(sum, d, &results[element][line + first]);
                }
            }
            sums = results[element].data();
        }
    }
    if (!hn::AllFalse(d, nans)) return false;
    for (std::size_t index = 0; index < plan.result.slots.size(); ++index)
        std::memcpy(registers.cells<f64>(plan.result.slots[index]), results[index].data(), sizeof results[index]);
    return true;
}

HWY_FLATTEN bool multiply_fragments(const ProductPlan& plan, Registers registers) {
    if (plan.result.type == ptx::Type::f64) return multiply_doubles(plan, registers);
    Terms own;
    Terms other;
    if (!widen_terms(plan.own, false, registers, own) || !widen_terms(plan.other, true, registers, other)) return false;
    alignas(64) ByElement<s32> results;
    if (plan.result.type == ptx::Type::s32) {
        sum_integers(plan, own, other, registers, results);
    } else if (!sum_floats(plan, own, other, registers, results)) {
        return false;
    }
    const TagOf<s32> d;
    for (std::size_t index = 0; index < plan.result.slots.size(); ++index)
        for (std::size_t cell = 0; cell < group_cells; cell += single_lanes)
            hn::Store(hn::Load(d, &results[index][cell]), d, registers.cells<s32>(plan.result.slots[index]) + cell);
    return true;
}

}  // namespace
}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpchalk {

HWY_EXPORT(multiply_fragments);

bool vectorized::multiply(const ProductPlan& plan, Registers registers) {
    return HWY_DYNAMIC_DISPATCH(multiply_fragments)(plan, registers);
}

}  // namespace warpchalk
#endif
