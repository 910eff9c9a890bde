#include "sim/isa/formats/float_format.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warpchalk {
namespace {

constexpr int double_bias = 1023;

}  // namespace

FloatFormat FloatFormat::of(ptx::Type type) {
    switch (type) {
        case ptx::Type::f16:
        case ptx::Type::f16x2:
            return half_format;
        case ptx::Type::bf16:
        case ptx::Type::bf16x2:
            return bfloat_format;
        case ptx::Type::f64:
            return double_format;
        default:
            return single_format;
    }
}

f64 FloatFormat::value(u64 cell) const {
    if (bits() == 64) return std::bit_cast<f64>(cell);
    const u64 magnitude = cell & nan();
    const f64 sign = (cell & sign_bit()) != 0 ? -1 : 1;
    if (magnitude > largest()) {
        using Double = std::numeric_limits<f64>;
        return has_infinity && magnitude == infinity() ? sign * Double::infinity() : Double::quiet_NaN();
    }
    const u64 exponent = std::max<u64>(magnitude >> fraction_bits, 1);
    const u64 significand = magnitude - ((exponent - 1) << fraction_bits);
    const u64 unit = exponent + static_cast<u64>(double_bias - bias()) - fraction_bits;
    return sign * static_cast<f64>(static_cast<s64>(significand)) * std::bit_cast<f64>(unit << 52);
}

u64 FloatFormat::round(f64 number, Rounding rounding) const {
    if (std::isnan(number)) return nan();
    const u64 sign = std::signbit(number) ? sign_bit() : 0;
    if (std::isinf(number)) return sign | (largest() + 1);

    const u64 source = std::bit_cast<u64>(number) & double_format.nan();
    const u64 significand = (source & first_lanes(52)) | (source >> 52 != 0 ? u64{1} << 52 : 0);
    const int exponent = static_cast<int>(source >> 52) - double_bias + bias();
    const u32 dropped_bits = std::min(52 - fraction_bits + static_cast<u32>(std::max(1 - exponent, 0)), 63U);
    const u64 dropped = significand & first_lanes(dropped_bits);
    const u64 half = u64{1} << (dropped_bits - 1);

    // The leading one adds itself to the exponent, and so does a carry out of the fraction.
    u64 magnitude = (static_cast<u64>(std::max(exponent - 1, 0)) << fraction_bits) + (significand >> dropped_bits);
    const bool to_nearest = rounding == Rounding::nearest;
    const bool outwards = rounding == (sign != 0 ? Rounding::down : Rounding::up);
    if (to_nearest ? dropped + (magnitude & 1) > half : outwards && dropped != 0) ++magnitude;
    return sign | std::min(magnitude, largest() + (to_nearest || outwards ? 1 : 0));
}

u64 FloatFormat::extreme(u64 a, u64 b, bool least) const {
    const f64 x = value(a);
    const f64 y = value(b);
    const bool x_is_less = x == y ? std::signbit(x) : x < y;
    return round(std::isnan(y) || (!std::isnan(x) && x_is_less == least) ? x : y);
}

f64 add_rounding_to_odd(f64 a, f64 b) {
    const f64 sum = a + b;
    const f64 b_part = sum - a;
    const f64 error = (a - (sum - b_part)) + (b - b_part);
    const auto bits = std::bit_cast<u64>(sum);
    if (!std::isfinite(sum) || error == 0 || (bits & 1) != 0) return sum;
    return std::bit_cast<f64>((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

}  // namespace warpchalk
