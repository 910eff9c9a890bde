// Which lane holds which element, for those that look at a matrix instruction and do not execute it.
#pragma once

#include "sim/isa/memory/memory_operand.hpp"
#include "sim/isa/tensor_core.hpp"

namespace warpchalk {

enum class MatrixRole : u8 { a, b, c, d };

// A fragment's way to or from memory.
struct MatrixTransfer {
    MatrixFragment fragment;
    MemoryOperand address;
    bool by_columns = false;  // In memory, it is the columns whose elements are neighbours.
    // Empty for ldmatrix and stmatrix. Their tiles of 8 x 8 stand one under another, and lane n says where row n lies.
    std::optional<MatrixRole> role;

    // Of tiles: as they lie in memory.
    MatrixFragment::Place place(u32 lane, u32 element) const;
};

// Both are null for any other instruction.
const MatrixProduct* matrix_product(const Kernel& kernel, Pc pc);
const MatrixTransfer* matrix_transfer(const Kernel& kernel, Pc pc);

}  // namespace warpchalk
