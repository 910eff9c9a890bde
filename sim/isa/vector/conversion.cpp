// Vector code for the common forms of cvt.
#include "sim/isa/vector/handlers.hpp"
#include "sim/isa/vector/targets.hpp"

#include <hwy/foreach_target.h>

#include "sim/isa/vector/narrow_floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

using ptx::Type;

constexpr auto same = [](auto, auto a) HWY_ATTR { return a; };
constexpr auto promote = [](auto d, auto a) HWY_ATTR { return hn::PromoteTo(d, a); };
constexpr auto demote = [](auto d, auto a) HWY_ATTR { return hn::DemoteTo(d, a); };
constexpr auto truncate = [](auto d, auto a) HWY_ATTR { return hn::TruncateTo(d, a); };
constexpr auto to_float = [](auto d, auto a) HWY_ATTR { return hn::ConvertTo(d, a); };

template <Rounding rounding>
constexpr auto whole = [](auto, auto a) HWY_ATTR { return to_whole(a, rounding); };

// Highway saturates as PTX does, but leaves the result of a NaN open.
template <Rounding rounding>
constexpr auto single_to_integer = [](auto d, auto a) HWY_ATTR {
    const auto number = hn::IfThenZeroElse(hn::IsNaN(a), a);
    return hn::ConvertTo(d, rounding == Rounding::zero ? number : whole<rounding>(d, number));
};

template <Rounding rounding>
constexpr auto whole_double = [](auto d, auto a) HWY_ATTR {
    const auto quiet = hn::BitCast(d, hn::Set(hn::RebindToUnsigned<decltype(d)>{}, u64{1} << 51));
    return hn::IfThenElse(hn::IsNaN(a), hn::Or(a, quiet), whole<rounding>(d, a));
};

template <Rounding rounding>
constexpr auto double_to_integer = [](auto d, auto a) HWY_ATTR {
    const hn::DFromV<decltype(a)> wide;
    return hn::DemoteTo(d, hn::IfThenElse(hn::IsNaN(a), hn::Set(wide, -0x1p31), whole<rounding>(wide, a)));
};

constexpr auto from_half = [](auto, auto a) HWY_ATTR { return half_to_single(a); };
constexpr auto from_bfloat = [](auto, auto a) HWY_ATTR { return hn::ShiftLeft<16>(a); };
constexpr auto to_half = [](auto, auto a) HWY_ATTR { return single_to_half(a); };
constexpr auto to_bfloat = [](auto, auto a) HWY_ATTR { return single_to_bfloat(a); };

// What an f32 cannot hold is too large for a half anyway.
constexpr auto integer_to_half = [](auto, auto a) HWY_ATTR { return single_to_half(hn::ConvertTo(TagOf<f32>{}, a)); };
constexpr auto to_half_pair = [](auto, auto high, auto low) HWY_ATTR {
    return hn::Or(hn::ShiftLeft<16>(single_to_half(high)), single_to_half(low));
};
constexpr auto to_bfloat_pair = [](auto, auto high, auto low) HWY_ATTR {
    return hn::Or(hn::ShiftLeft<16>(single_to_bfloat(high)), single_to_bfloat(low));
};
constexpr auto to_tensor = [](auto d, auto a) HWY_ATTR {
    const auto half_unit = hn::IfThenElseZero(hn::RebindMask(d, hn::IsFinite(a)), hn::Set(d, 0x1000));
    return hn::And(hn::BitCast(d, a) + half_unit, hn::Set(d, 0xffff'e000));
};

constexpr auto saturate = [](auto, auto a) HWY_ATTR { return clamped_to_unit(a); };

Handler to_narrow_float(Type to) {
    switch (to) {
        case Type::f16:
            return per_vector_looped<u32, f32>(to_half);
        case Type::bf16:
            return per_vector_looped<u32, f32>(to_bfloat);
        case Type::f16x2:
            return per_vector_looped<u32, f32, f32>(to_half_pair);
        case Type::bf16x2:
            return per_vector_looped<u32, f32, f32>(to_bfloat_pair);
        case Type::tf32:
            return per_vector_looped<u32, f32>(to_tensor);
        default:
            return nullptr;
    }
}

Handler to_32_bits(Type from) {
    switch (from) {
        case Type::u8:
            return per_vector<u32, u8>(same);
        case Type::s8:
            return per_vector<s32, s8>(same);
        case Type::u16:
            return per_vector<u32, u16>(same);
        case Type::s16:
            return per_vector<s32, s16>(same);
        case Type::u32:
        case Type::s32:
            return vectorized::integer(Operation::move, from);
        case Type::u64:
        case Type::s64:
            return per_vector<u32, u64>(truncate);
        default:
            return nullptr;
    }
}

Handler to_64_bits(Type from) {
    switch (from) {
        case Type::u16:
            return per_vector<u64, u16>(promote);
        case Type::u32:
            return per_vector<u64, u32>(promote);
        case Type::s32:
            return per_vector<s64, s32>(promote);
        case Type::u64:
        case Type::s64:
            return vectorized::integer(Operation::move, from);
        default:
            return nullptr;
    }
}

Handler to_f32(Type from) {
    switch (from) {
        case Type::u16:
            return per_vector<f32, u16>(to_float);
        case Type::u32:
            return per_vector<f32, u32>(to_float);
        case Type::s16:
            return per_vector_looped<f32, s16>(to_float);
        case Type::s32:
            return per_vector<f32, s32>(to_float);
        case Type::f16:
            return per_vector_looped<Single, u32>(from_half);
        case Type::bf16:
            return per_vector<u32, u32>(from_bfloat);
        case Type::f64:
            return per_vector<f32, f64>(demote);
        default:
            return nullptr;
    }
}

Handler to_f64(Type from) {
    switch (from) {
        case Type::s32:
            return per_vector<f64, s32>(promote);
        case Type::u32:
            return per_vector<f64, u32>(promote);
        case Type::s64:
            return per_vector_looped<f64, s64>(to_float);
        case Type::u64:
            return per_vector_looped<f64, u64>(to_float);
        case Type::f32:
            return per_vector<f64, f32>(promote);
        default:
            return nullptr;
    }
}

Handler conversion_handler(Type to, Type from) {
    if (to == Type::f32) return to_f32(from);
    if (to == Type::f64) return to_f64(from);
    if (from == Type::f32) return to_narrow_float(to);
    if (to == Type::f16 && from == Type::s32) return per_vector_looped<u32, s32>(integer_to_half);
    if (ptx::is_float(to) || ptx::is_float(from)) return nullptr;
    if (ptx::size_of(to) == 8) return to_64_bits(from);
    if (ptx::size_of(to) == 4) return to_32_bits(from);
    // The register may be wider than `to`, so the result is extended by whichever type decides its upper bits.
    if (ptx::size_of(from) == 8) return nullptr;
    if (ptx::size_of(to) <= ptx::size_of(from)) return to_32_bits(to);
    return to == Type::u16 && from == Type::s8 ? nullptr : to_32_bits(from);
}

template <Rounding rounding>
Handler from_float(Type to, Type from) {
    if (from == Type::f64) {
        if (to == Type::f64) return per_vector_looped<f64, f64>(whole_double<rounding>);
        return to == Type::s32 ? per_vector_looped<s32, f64>(double_to_integer<rounding>) : nullptr;
    }
    if (to == Type::f32) return per_vector_looped<Single, f32>(whole<rounding>);
    return to == Type::s32 ? per_vector_looped<s32, f32>(single_to_integer<rounding>) : nullptr;
}

Handler whole_conversion_handler(Type to, Type from, Rounding rounding) {
    if (from != Type::f32 && from != Type::f64) return nullptr;
    switch (rounding) {
        case Rounding::nearest:
            return from_float<Rounding::nearest>(to, from);
        case Rounding::down:
            return from_float<Rounding::down>(to, from);
        case Rounding::up:
            return from_float<Rounding::up>(to, from);
        default:
            return to == Type::u32 && from == Type::f32 ? per_vector_looped<u32, f32>(single_to_integer<Rounding::zero>)
                                                        : from_float<Rounding::zero>(to, from);
    }
}

Handler saturation_handler() {
    return per_vector<f32, f32>(saturate);
}

}  // namespace
}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpchalk {

HWY_EXPORT(conversion_handler);
HWY_EXPORT(whole_conversion_handler);
HWY_EXPORT(saturation_handler);

Handler vectorized::conversion(ptx::Type to, ptx::Type from) {
    return HWY_DYNAMIC_DISPATCH(conversion_handler)(to, from);
}

Handler vectorized::whole_conversion(ptx::Type to, ptx::Type from, Rounding rounding) {
    return HWY_DYNAMIC_DISPATCH(whole_conversion_handler)(to, from, rounding);
}

Handler vectorized::saturation() {
    return HWY_DYNAMIC_DISPATCH(saturation_handler)();
}

}  // namespace warpchalk
#endif
