// The instructions that ordinary kernels spend their time in, as vector code for this processor. A family asks for a
// handler while it decodes, so running one costs no dispatch. Null means that there is no vector form for that type.
#pragma once

#include "sim/machine/op.hpp"
#include "sim/ptx/type.hpp"

namespace warpchalk::vectorized {

// clang-format off
enum class IntegerOp : u8 {
    move, select, pack, unpack,
    add, sub, neg, abs, min, max, mul_lo, mul_hi, mul_wide, mad_lo, mad_wide, div, rem,
    bit_and, bit_or, bit_xor, bit_not, shl, shr, shl_within_width,
};
enum class FloatOp : u8 { add, sub, mul, fma, div, rcp, sqrt, min, max, abs, neg, div_approx, div_full, rsqrt, ex2 };
// clang-format on

// `type` is that of the first source, or for `pack` of the result. Slots are in the order of the operands.
// `shl_within_width` takes an amount of that same type, which is less than its width.
Handler integer(IntegerOp operation, ptx::Type type);

// These round as the processor is set to. `ftz` is for f32.
Handler floating(FloatOp operation, ptx::Type type, bool ftz);

// Every other relation is one of these with the sources swapped or the result inverted.
enum class Relation : u8 { equal, less, less_or_equal, less_or_greater, unordered };
// Sets the predicate in slot 0; Op::mode is 1 to invert it.
Handler comparison(Relation relation, ptx::Type type, bool ftz);

// Between integers, or to a float as the processor is set to round. Both registers have the cells of their types.
Handler conversion(ptx::Type to, ptx::Type from);

enum class Rounding : u8 { nearest, zero, down, up };
// From a float to a whole number, held in an integer or in a float of the same type.
Handler whole_conversion(ptx::Type to, ptx::Type from, Rounding rounding);

// Clamps an f32 to [0, 1].
Handler saturation();

}  // namespace warpchalk::vectorized
