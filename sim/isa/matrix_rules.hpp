// What CUDA asks of a warp that uses the tensor cores. Each check tells the observers what is wrong, and is then false.
#pragma once

#include <span>

#include "sim/isa/memory/memory_operand.hpp"
#include "sim/machine/execution.hpp"

namespace warpchalk {

// All 32 lanes take part. If the others are only late, as under a schedule that runs each alone, the run stops.
bool check_whole_warp(const Op& op, LaneMask active, Execution& execution);
// All lanes name one matrix, whose rows or columns each start at a multiple of 16 bytes. `origins` has the width of an
// element, and `strides` count elements.
bool check_matrix_place(const Op& op, const MemoryOperand& address, u32 element_bytes, Registers registers,
                        std::span<const u32> strides, Execution& execution);

}  // namespace warpchalk
