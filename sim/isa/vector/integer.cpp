// Vector code for moves, integer arithmetic, logic and shifts.
#include "sim/isa/vector/handlers.hpp"
#include "sim/isa/vector/targets.hpp"

#include <hwy/foreach_target.h>

#include "sim/isa/vector/per_vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

using ptx::Type;

constexpr auto move = [](auto, auto a) HWY_ATTR { return a; };
constexpr auto add = [](auto, auto a, auto b) HWY_ATTR { return hn::Add(a, b); };
constexpr auto sub = [](auto, auto a, auto b) HWY_ATTR { return hn::Sub(a, b); };
constexpr auto neg = [](auto d, auto a) HWY_ATTR { return hn::Sub(hn::Zero(d), a); };
constexpr auto abs = [](auto, auto a) HWY_ATTR { return hn::Abs(a); };
constexpr auto min = [](auto, auto a, auto b) HWY_ATTR { return hn::Min(a, b); };
constexpr auto max = [](auto, auto a, auto b) HWY_ATTR { return hn::Max(a, b); };
constexpr auto mul_lo = [](auto, auto a, auto b) HWY_ATTR { return hn::Mul(a, b); };
constexpr auto mul_hi = [](auto, auto a, auto b) HWY_ATTR { return hn::MulHigh(a, b); };
constexpr auto mul_hi_16 = [](auto, auto a, auto b) HWY_ATTR { return hn::ShiftRight<16>(hn::Mul(a, b)); };
constexpr auto mad_lo = [](auto, auto a, auto b, auto c) HWY_ATTR { return hn::Add(hn::Mul(a, b), c); };
constexpr auto bit_and = [](auto, auto a, auto b) HWY_ATTR { return hn::And(a, b); };
constexpr auto bit_or = [](auto, auto a, auto b) HWY_ATTR { return hn::Or(a, b); };
constexpr auto bit_xor = [](auto, auto a, auto b) HWY_ATTR { return hn::Xor(a, b); };
constexpr auto bit_not = [](auto, auto a) HWY_ATTR { return hn::Not(a); };
constexpr auto shl_within_width = [](auto, auto a, auto amount) HWY_ATTR { return hn::Shl(a, amount); };

constexpr auto mul_wide = [](auto d, auto a, auto b) HWY_ATTR {
    const hn::RepartitionToNarrow<decltype(d)> halves;
    return hn::MulEven(hn::BitCast(halves, hn::PromoteTo(d, a)), hn::BitCast(halves, hn::PromoteTo(d, b)));
};
constexpr auto mad_wide = [](auto d, auto a, auto b, auto c) HWY_ATTR { return hn::Add(mul_wide(d, a, b), c); };

constexpr auto pack = [](auto d, auto low, auto high)
                          HWY_ATTR { return hn::Or(hn::PromoteTo(d, low), hn::ShiftLeft<32>(hn::PromoteTo(d, high))); };

// Doubles divide 32-bit integers exactly. Division by zero gives all ones.
template <bool remainder>
constexpr auto divide = [](auto d, auto a, auto b) HWY_ATTR {
    const hn::Rebind<f64, decltype(d)> wide;
    const auto dividend = hn::PromoteTo(wide, a);
    const auto divisor = hn::PromoteTo(wide, b);
    auto result = hn::Trunc(hn::Div(dividend, divisor));
    if constexpr (remainder) result = hn::Sub(dividend, hn::Mul(result, divisor));
    // Adding this leaves the two's complement in the low bits, so INT_MIN / -1 wraps.
    const auto bits = hn::BitCast(hn::RebindToUnsigned<decltype(wide)>{}, hn::Add(result, hn::Set(wide, 0x1.8p52)));
    const auto low = hn::BitCast(d, hn::TruncateTo(hn::RebindToUnsigned<decltype(d)>{}, bits));
    return hn::Or(low, hn::VecFromMask(d, hn::Eq(b, hn::Zero(d))));
};

template <bool remainder, class T>
T divide_one(T a, T b) {
    if (b == 0) return static_cast<T>(-1);
    if (std::is_signed_v<T> && b == static_cast<T>(-1)) return remainder ? 0 : static_cast<T>(0 - static_cast<u64>(a));
    return remainder ? a % b : a / b;
}

// Sizes and indices are small enough for doubles, too.
template <bool remainder, class V>
HWY_INLINE V divide_wide(V a, V b) {
    const hn::DFromV<V> d;
    const hn::Rebind<f64, decltype(d)> real;
    if (hn::AllTrue(d, hn::Eq(hn::ShiftRight<52>(hn::Or(a, b)), hn::Zero(d)))) {
        const auto shifter = hn::Set(real, 0x1p52);
        const auto dividend = hn::Sub(hn::Or(hn::BitCast(real, a), shifter), shifter);
        const auto divisor = hn::Sub(hn::Or(hn::BitCast(real, b), shifter), shifter);
        auto result = hn::Trunc(hn::Div(dividend, divisor));
        if constexpr (remainder) result = hn::Sub(dividend, hn::Mul(result, divisor));
        return hn::Or(hn::BitCast(d, hn::Xor(hn::Add(result, shifter), shifter)),
                      hn::VecFromMask(d, hn::Eq(b, hn::Zero(d))));
    }
    std::array<std::array<hn::TFromV<V>, hn::MaxLanes(d)>, 2> terms;
    hn::StoreU(a, d, terms[0].data());
    hn::StoreU(b, d, terms[1].data());
    for (std::size_t i = 0; i < hn::MaxLanes(d); ++i) terms[0][i] = divide_one<remainder>(terms[0][i], terms[1][i]);
    return hn::LoadU(d, terms[0].data());
}

constexpr auto div_wide = [](auto, auto a, auto b) HWY_ATTR { return divide_wide<false>(a, b); };
constexpr auto rem_wide = [](auto, auto a, auto b) HWY_ATTR { return divide_wide<true>(a, b); };
constexpr auto pack_halves = [](auto, auto low, auto high) HWY_ATTR { return hn::Or(low, hn::ShiftLeft<16>(high)); };

template <bool left>
constexpr auto shift = [](auto, auto a, auto amount) HWY_ATTR { return shifted_by<left>(a, amount); };

template <class T>
HWY_FLATTEN void select(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    const TagOf<T> d;
    const T* const a = registers.cells<T>(op.slots[1]);
    const T* const b = registers.cells<T>(op.slots[2]);
    const LaneMask choice = registers.predicate(op.slots[3]);
    store_active(d, registers.cells<T>(op.slots[0]), active, [&](std::size_t group, std::size_t cell) HWY_ATTR {
        return hn::IfThenElse(vector_mask(d, static_cast<u32>(choice >> group), cell), hn::Load(d, a + group + cell),
                              hn::Load(d, b + group + cell));
    });
}

HWY_FLATTEN void unpack(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    const TagOf<u32, 8> d;
    const u64* const whole = registers.cells<u64>(op.slots[2]);
    for (int half = 0; half < 2; ++half) {
        store_active(d, registers.cells<u32>(op.slots[half]), active,
                     [&](std::size_t group, std::size_t cell) HWY_ATTR {
                         return hn::TruncateTo(d, hn::ShiftRightSame(read_cells<u64>(whole + group + cell), 32 * half));
                     });
    }
}

HWY_FLATTEN void unpack_halves(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    const TagOf<u32> d;
    // A part may go to the whole's own register.
    alignas(64) std::array<u32, max_lanes> whole;
    std::copy_n(registers.cells<u32>(op.slots[2]), op.cell_count, whole.begin());
    for (int half = 0; half < 2; ++half) {
        store_active(
            d, registers.cells<u32>(op.slots[half]), active, [&](std::size_t group, std::size_t cell) HWY_ATTR {
                return hn::And(hn::ShiftRightSame(hn::Load(d, &whole[group + cell]), 16 * half), hn::Set(d, 0xffff));
            });
    }
}

// The low bits of these results depend only on the low bits of the sources, so 16-bit types share the 32-bit code.
template <class T>
Handler signless_handler(Operation operation) {
    switch (operation) {
        case Operation::move:
            return per_vector<T, T>(move);
        case Operation::select:
            return select<T>;
        case Operation::add:
            return per_vector<T, T, T>(add);
        case Operation::sub:
            return per_vector<T, T, T>(sub);
        case Operation::neg:
            return per_vector<T, T>(neg);
        case Operation::mul:
            return per_vector<T, T, T>(mul_lo);
        case Operation::mad:
            return per_vector<T, T, T, T>(mad_lo);
        case Operation::bit_and:
            return per_vector<T, T, T>(bit_and);
        case Operation::bit_or:
            return per_vector<T, T, T>(bit_or);
        case Operation::bit_xor:
            return per_vector<T, T, T>(bit_xor);
        case Operation::bit_not:
            return per_vector<T, T>(bit_not);
        case Operation::shl:
            return per_vector<T, T, u32>(shift<true>);
        case Operation::shl_within_width:
            return per_vector<T, T, T>(shl_within_width);
        default:
            return nullptr;
    }
}

template <class T>
Handler handler_16(Operation operation) {
    switch (operation) {
        case Operation::mul_wide:
            return per_vector<CellOf<T>, T, T>(mul_lo);
        case Operation::mad_wide:
            return per_vector_looped<CellOf<T>, T, T, CellOf<T>>(mad_lo);
        case Operation::mul_hi:
            return per_vector_looped<CellOf<T>, T, T>(mul_hi_16);
        case Operation::abs:
            return per_vector_looped<s32, s16>(abs);
        case Operation::min:
            return per_vector_looped<CellOf<T>, T, T>(min);
        case Operation::max:
            return per_vector_looped<CellOf<T>, T, T>(max);
        case Operation::div:
            return per_half_vector<CellOf<T>, T, T>(divide<false>);
        case Operation::rem:
            return per_half_vector<CellOf<T>, T, T>(divide<true>);
        case Operation::shr:
            return per_vector<CellOf<T>, T, u32>(shift<false>);
        default:
            return signless_handler<u32>(operation);
    }
}

template <class T>
Handler handler_32(Operation operation) {
    using Wide = hwy::MakeWide<T>;
    switch (operation) {
        case Operation::pack:
            return per_vector<u32, u16, u32>(pack_halves);
        case Operation::unpack:
            return unpack_halves;
        case Operation::abs:
            return per_vector<s32, s32>(abs);
        case Operation::min:
            return per_vector<T, T, T>(min);
        case Operation::max:
            return per_vector<T, T, T>(max);
        case Operation::mul_hi:
            return per_vector<T, T, T>(mul_hi);
        case Operation::mul_wide:
            return per_vector<Wide, T, T>(mul_wide);
        case Operation::mad_wide:
            return per_vector<Wide, T, T, Wide>(mad_wide);
        case Operation::div:
            return per_half_vector<T, T, T>(divide<false>);
        case Operation::rem:
            return per_half_vector<T, T, T>(divide<true>);
        case Operation::shr:
            return per_vector<T, T, u32>(shift<false>);
        default:
            return signless_handler<u32>(operation);
    }
}

template <class T>
Handler handler_64(Operation operation) {
    switch (operation) {
        case Operation::pack:
            return per_vector<u64, u32, u32>(pack);
        case Operation::unpack:
            return unpack;
        case Operation::abs:
            return per_vector_looped<s64, s64>(abs);
        case Operation::min:
            return per_vector_looped<T, T, T>(min);
        case Operation::max:
            return per_vector_looped<T, T, T>(max);
        case Operation::mul_hi:
            return per_vector_looped<T, T, T>(mul_hi);
        case Operation::div:
            return per_vector_looped<T, T, T>(div_wide);
        case Operation::rem:
            return per_vector_looped<T, T, T>(rem_wide);
        case Operation::shr:
            return per_vector<T, T, u32>(shift<false>);
        default:
            return signless_handler<u64>(operation);
    }
}

Handler integer_handler(Operation operation, Type type) {
    const bool is_signed = ptx::is_signed(type);
    switch (ptx::size_of(type)) {
        case 1:
            return signless_handler<u32>(operation);
        case 2:
            return is_signed ? handler_16<s16>(operation) : handler_16<u16>(operation);
        case 4:
            return is_signed ? handler_32<s32>(operation) : handler_32<u32>(operation);
        case 8:
            return is_signed ? handler_64<s64>(operation) : handler_64<u64>(operation);
        default:
            return nullptr;
    }
}

}  // namespace
}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpchalk {

HWY_EXPORT(integer_handler);

Handler vectorized::integer(Operation operation, ptx::Type type) {
    return HWY_DYNAMIC_DISPATCH(integer_handler)(operation, type);
}

}  // namespace warpchalk
#endif
