#include "sim/isa/special_functions.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/isa/vector/curves.hpp"

namespace warpchalk {
namespace {

constexpr u32 unit_fraction_bits = 23;
constexpr u32 unit_fraction_mask = (1U << unit_fraction_bits) - 1;

// The unit never rounds.
f64 first_24_bits(s64 sum) {
    const int spare = std::max(0, 40 - std::countl_zero(static_cast<u64>(sum)));
    return static_cast<f64>(sum >> spare << spare);
}

u32 unit_fraction_of(f64 x) {
    return static_cast<u32>(std::bit_cast<u64>(x) >> (52 - unit_fraction_bits)) & unit_fraction_mask;
}

}  // namespace

f64 interpolated_reciprocal(f64 x) {
    if (!std::isnormal(x)) return 1 / x;
    return std::copysign(std::ldexp(first_24_bits(reciprocal_curve.at(unit_fraction_of(x))), -39 - std::ilogb(x)), x);
}

f64 interpolated_reciprocal_root(f64 x) {
    if (!std::isnormal(x) || x < 0) return 1 / std::sqrt(x);
    const int exponent = std::ilogb(x);
    const u32 fraction = static_cast<u32>(exponent & 1) << unit_fraction_bits | unit_fraction_of(x);
    const f64 size = fraction == 0 ? 0x1p40 : first_24_bits(reciprocal_root_curve.at(fraction));
    return std::ldexp(size, -40 - (exponent >> 1));
}

}  // namespace warpchalk
