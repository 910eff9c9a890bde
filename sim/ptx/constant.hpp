// PTX ISA, "Constants". Not modelled: comparisons, logical operators and `?:` in constant expressions.
#pragma once

#include "sim/ptx/lexer.hpp"
#include "sim/ptx/module.hpp"

namespace warpchalk::ptx {

struct Constant {
    Operand::Kind kind = Operand::Kind::integer;  // Or f32, or f64.
    u64 bits = 0;
};

// "12", "0x1fU", "0f3F800000", "1.5e3"
std::optional<Constant> literal_value(std::string_view text);
// A literal, or arithmetic on literals.
Constant parse_constant(Lexer& lexer);
// What follows a name: "+4", "+-8", "-8", or nothing.
s64 parse_offset(Lexer& lexer);
// The bits that a variable of this type holds when it is initialised with the constant.
u64 stored_bits(Constant constant, Type type);

}  // namespace warpchalk::ptx
