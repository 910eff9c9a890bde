// Each family adds its opcodes to the table. A new family is one file, a line here and a line in families.cpp.
#pragma once

#include "sim/decode/instruction_set.hpp"

namespace warpchalk {

void define_async_copy(InstructionSet& isa);
void define_atomics(InstructionSet& isa);
void define_barriers(InstructionSet& isa);
void define_bits(InstructionSet& isa);
void define_carry(InstructionSet& isa);
void define_comparison(InstructionSet& isa);
void define_control_flow(InstructionSet& isa);
void define_conversion(InstructionSet& isa);
void define_device_runtime(InstructionSet& isa);
void define_float_arithmetic(InstructionSet& isa);
void define_half(InstructionSet& isa);
void define_heap(InstructionSet& isa);
void define_hints(InstructionSet& isa);
void define_integer_arithmetic(InstructionSet& isa);
void define_load_store(InstructionSet& isa);
void define_logic(InstructionSet& isa);
void define_matrix(InstructionSet& isa);
void define_mbarrier(InstructionSet& isa);
void define_move(InstructionSet& isa);
void define_printing(InstructionSet& isa);
void define_texture(InstructionSet& isa);
void define_transcendental(InstructionSet& isa);
void define_video(InstructionSet& isa);
void define_warp_collectives(InstructionSet& isa);

// Every family, with vector code chosen for this processor.
const InstructionSet& instruction_set();

}  // namespace warpchalk
