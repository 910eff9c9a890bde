// The instructions that ordinary kernels spend their time in, as vector code for this processor. A family asks for a
// handler while it decodes, so running one costs no dispatch. Null means that there is no vector form for that type.
#pragma once

#include "sim/machine/op.hpp"
#include "sim/ptx/type.hpp"

namespace warpchalk::vectorized {

// `type` is that of the first source, or for `pack` of the result. Slots are in the order of the operands.
// `shl_within_width` takes an amount of that same type, which is less than its width.
Handler integer(Operation operation, ptx::Type type);

// These round as the processor is set to. `ftz` is for f32. On halves, they read three sources.
Handler floating(Operation operation, ptx::Type type, bool ftz);

enum class Special : u8 { sine, cosine, logarithm };
// Of an f32.
Handler special_function(Special function, bool ftz);

// Sets the predicate in slot 0; Op::mode is 1 to invert it.
Handler comparison(Operation relation, ptx::Type type, bool ftz);

// Between integers, or to a float as the processor is set to round. Both registers have the cells of their types.
Handler conversion(ptx::Type to, ptx::Type from);

enum class Rounding : u8 { nearest, zero, down, up };
// From a float to a whole number, held in an integer or in a float of the same type.
Handler whole_conversion(ptx::Type to, ptx::Type from, Rounding rounding);

// Clamps an f32 to [0, 1].
Handler saturation();

}  // namespace warpchalk::vectorized
