// Each family adds its opcodes to the table. A new family is one file, and one line here.
#pragma once

#include "sim/decode/instruction_set.hpp"

namespace warpchalk {

// clang-format off
#define WARPCHALK_FAMILIES(FAMILY) \
    FAMILY(async_copy) \
    FAMILY(atomics) \
    FAMILY(barriers) \
    FAMILY(bits) \
    FAMILY(carry) \
    FAMILY(comparison) \
    FAMILY(control_flow) \
    FAMILY(conversion) \
    FAMILY(device_runtime) \
    FAMILY(float_arithmetic) \
    FAMILY(half) \
    FAMILY(heap) \
    FAMILY(hints) \
    FAMILY(integer_arithmetic) \
    FAMILY(load_store) \
    FAMILY(logic) \
    FAMILY(matrix) \
    FAMILY(mbarrier) \
    FAMILY(move) \
    FAMILY(printing) \
    FAMILY(surface) \
    FAMILY(texture) \
    FAMILY(transcendental) \
    FAMILY(video) \
    FAMILY(warp_collectives)
// clang-format on

#define WARPCHALK_DECLARE_FAMILY(name) void define_##name(InstructionSet& isa);
WARPCHALK_FAMILIES(WARPCHALK_DECLARE_FAMILY)

// Every family, with vector code chosen for this processor.
InstructionSet& instruction_set();

}  // namespace warpchalk
