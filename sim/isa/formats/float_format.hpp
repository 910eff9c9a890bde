// Binary floating-point formats in software, for those that the processor lacks.
#pragma once

#include "sim/base/types.hpp"
#include "sim/ptx/type.hpp"

namespace warpchalk {

enum class Rounding : u8 { nearest, zero, down, up };

struct FloatFormat {
    u32 exponent_bits = 8;
    u32 fraction_bits = 23;
    bool has_infinity = true;  // Without, the top exponent holds numbers too, and only all ones is not a number.

    // The format of one element of a floating-point `type`.
    static FloatFormat of(ptx::Type type);

    u32 bits() const { return 1 + exponent_bits + fraction_bits; }
    int bias() const { return (1 << (exponent_bits - 1)) - 1; }
    u64 sign_bit() const { return u64{1} << (bits() - 1); }
    u64 nan() const { return sign_bit() - 1; }
    u64 infinity() const { return first_lanes(exponent_bits) << fraction_bits; }
    u64 largest() const { return (has_infinity ? infinity() : nan()) - 1; }

    // The number in the low bits of `cell`, exactly.
    f64 value(u64 cell) const;
    // Rounds once. A NaN becomes `nan()`. For formats narrower than f64.
    u64 round(f64 number, Rounding rounding = Rounding::nearest) const;
    // A number beats a NaN, and -0 is less than +0.
    u64 extreme(u64 a, u64 b, bool least) const;
    // Turns a subnormal number into a zero of its sign.
    u64 flush(u64 cell) const { return (cell & infinity()) == 0 ? cell & sign_bit() : cell; }
};

inline constexpr FloatFormat half_format{5, 10};
inline constexpr FloatFormat bfloat_format{8, 7};
inline constexpr FloatFormat single_format{8, 23};
inline constexpr FloatFormat double_format{11, 52};

// a + b with its last bit set if it is inexact, so that rounding it to a narrower format rounds only once.
f64 add_rounding_to_odd(f64 a, f64 b);

// What `.sat` does: clamps to [0, 1], with a NaN as 0.
constexpr f64 clamp_to_unit(f64 number) {
    return number > 0 ? (number < 1 ? number : 1) : 0;
}

}  // namespace warpchalk
