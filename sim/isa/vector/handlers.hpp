// The instructions that ordinary kernels spend their time in, as vector code for this processor. A family asks for a
// handler while it decodes, so running one costs no dispatch. Null means that there is no vector form for that type.
#pragma once

#include "sim/isa/formats/float_format.hpp"
#include "sim/machine/op.hpp"
#include "sim/ptx/type.hpp"

namespace warpchalk::vectorized {

// `type` is that of the first source, or for `pack` of the result. Slots are in the order of the operands.
// `shl_within_width` takes an amount of that same type, which is less than its width.
Handler integer(Operation operation, ptx::Type type);

// These round as the processor is set to. `ftz` is for f32.
Handler floating(Operation operation, ptx::Type type, bool ftz);

// The seed of Newton's method for the rcp or the rsqrt of an f64: only the upper words take part.
Handler seed(Operation operation);

struct ModifiedOperation {
    Operation operation = Operation::add;
    u32 elements = 1;
    bool ftz = false;
    bool saturate = false;
    bool relu = false;
    bool keeps_nan = false;  // Of min and max.
    bool xor_sign = false;   // They compare magnitudes, and multiply the signs.
};
// Op::data is a ModifiedOperation. On halves it reads three sources, and on f32 it is a min or a max.
Handler modified(ptx::Type type);

enum class Special : u8 { sine, cosine, logarithm };
// Of an f32.
Handler special_function(Special function, bool ftz);

// Sets the predicate in slot 0; Op::mode is 1 to invert it.
Handler comparison(Operation relation, ptx::Type type, bool ftz);

// Between integers, or to a float as the processor is set to round. Both registers have the cells of their types.
// A pair of halves is made from two sources, the upper first, and a tf32 with ties away from zero.
Handler conversion(ptx::Type to, ptx::Type from);

// From a float to a whole number, held in an integer or in a float of the same type.
Handler whole_conversion(ptx::Type to, ptx::Type from, Rounding rounding);

// Clamps an f32 to [0, 1].
Handler saturation();

}  // namespace warpchalk::vectorized
