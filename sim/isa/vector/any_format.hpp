// The forms that have no handler of their own, as vector code that reads the formats at run time.
#pragma once

#include "sim/isa/formats/float_format.hpp"
#include "sim/isa/formats/integer_format.hpp"
#include "sim/machine/op.hpp"

namespace warpchalk {

struct NumberFormat {
    ptx::Type type = ptx::Type::b32;  // Of the operand.
    bool is_float = false;
    IntegerFormat integer;
    FloatFormat floating;
    u32 elements = 1;
    bool wide = false;  // Its register has 64-bit cells.

    static NumberFormat of(ptx::Type type) {
        const bool is_pair = type == ptx::Type::f16x2 || type == ptx::Type::bf16x2;
        return {type,
                ptx::is_float(type),
                IntegerFormat::of(type),
                FloatFormat::of(type),
                is_pair ? 2U : 1U,
                ptx::size_of(type) == 8};
    }
};

struct Conversion {
    NumberFormat to;
    NumberFormat from;
    Rounding rounding = Rounding::nearest;
    bool to_whole = false;
    bool ties_away = false;
    bool ftz = false;
    bool saturate = false;
    bool finite = false;
    bool relu = false;
};

// A comparison is the set of outcomes for which it is true.
using Outcomes = u32;
inline constexpr Outcomes if_less = 1;
inline constexpr Outcomes if_equal = 2;
inline constexpr Outcomes if_greater = 4;
inline constexpr Outcomes if_unordered = 8;
inline constexpr Outcomes if_ordered = if_less | if_equal | if_greater;

struct Comparison {
    Outcomes outcomes = 0;
    bool ftz = false;
    NumberFormat format;
};

struct Approximation {
    bool is_tanh = false;  // Or else ex2.
    bool ftz = false;
    NumberFormat format;
};

namespace vectorized {

// From slot 1, or for two elements from slots 2 and 1, to slot 0. Gives the lanes that it has left alone: those with a
// NaN, with too large a whole number, or with a rare form. sim/isa/conversion.cpp defines them all.
LaneMask convert(const Conversion& form, const Op& op, Registers registers, LaneMask active);

// The lanes in which it holds for that element of slots `a` and `b`.
LaneMask compare(const Comparison& form, u32 element, Slot a, Slot b, Registers registers, LaneMask active);

// Op::data is an Approximation.
Handler approximation();

}  // namespace vectorized
}  // namespace warpchalk
