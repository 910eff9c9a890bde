// PTX ISA, "Instruction Statements" and "Instruction Operands".
// An operand that Operand cannot hold, such as `%r1.b0`, becomes a special register named by its whole text. No such
// register exists, so the instruction is refused by name if it is ever run, and the rest of the module still works.
#pragma once

#include "sim/ptx/scopes.hpp"

namespace warpchalk::ptx {

// From just after `@`.
Guard parse_guard(Lexer& lexer, const Scopes& scopes);
// From just after the opcode, up to and including the semicolon.
Instruction parse_instruction(Lexer& lexer, const Token& opcode, const Scopes& scopes, const Function& function);

}  // namespace warpchalk::ptx
