// Telling infinities and NaNs by their bits, and reading them from a warp.
#pragma once

#include <cstring>

#include "sim/machine/warp_view.hpp"

namespace warpchalk::numbers {

enum class FloatClass : u8 { finite, infinity, minus_infinity, nan };

// The type of each element of a pair; any other type as it is.
constexpr ptx::Type element_of(ptx::Type type) {
    using ptx::Type;
    return type == Type::f16x2 ? Type::f16 : type == Type::bf16x2 ? Type::bf16 : type == Type::tf32 ? Type::f32 : type;
}

// Of one element of a floating-point type, as are the next two.
constexpr u32 float_bits(ptx::Type type) {
    return type == ptx::Type::f64 ? 64 : element_of(type) == ptx::Type::f32 ? 32 : 16;
}

constexpr u64 infinity_bits(ptx::Type type) {
    const ptx::Type element = element_of(type);
    if (element == ptx::Type::f64) return 0x7ff0'0000'0000'0000;
    return element == ptx::Type::f32 ? 0x7f80'0000 : element == ptx::Type::bf16 ? 0x7f80 : 0x7c00;
}

constexpr u64 magnitude_of(u64 bits, ptx::Type type) {
    return bits & first_lanes(float_bits(type) - 1);
}

constexpr FloatClass class_of(u64 bits, ptx::Type type) {
    const u64 magnitude = magnitude_of(bits, type);
    if (magnitude != infinity_bits(type)) return magnitude < infinity_bits(type) ? FloatClass::finite : FloatClass::nan;
    return has_lane(bits, float_bits(type) - 1) ? FloatClass::minus_infinity : FloatClass::infinity;
}

// Of the first element in these bytes that is not finite. Where PTX gives no floating-point type, any may be meant.
constexpr FloatClass class_within(u64 bits, u32 bytes, ptx::Type type) {
    using ptx::Type;
    for (const Type tried : {Type::f64, Type::f32, Type::f16, Type::bf16}) {
        if (ptx::is_float(type) && tried != element_of(type)) continue;
        for (u32 shift = 0; shift + float_bits(tried) <= 8 * bytes; shift += float_bits(tried))
            if (const FloatClass found = class_of(bits >> shift, tried); found != FloatClass::finite) return found;
    }
    return FloatClass::finite;
}

// At most 8 bytes.
inline u64 bits_at(const std::byte* bytes, u32 size) {
    u64 bits = 0;
    std::memcpy(&bits, bytes, size);
    return bits;
}

}  // namespace warpchalk::numbers
