// Which lane holds which element, for those that look at a matrix instruction and do not execute it.
#pragma once

#include "sim/isa/lane_mover.hpp"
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
    LaneMover mover;  // Of one request.
    // An element's place is that of the first lane's, moved on by these: along four lanes, and from four to the next.
    MatrixFragment::Place to_next_lane{};
    MatrixFragment::Place to_next_line{};
    std::vector<MatrixFragment::Place> of_elements;

    // Halves and bytes move together where they are neighbours in memory.
    u32 together() const {
        return fragment.lines_are_columns == by_columns ? fragment.register_bytes() / fragment.element_bytes() : 1;
    }
    u64 index_of(MatrixFragment::Place place, u32 stride) const {
        return by_columns ? u64{place.column} * stride + place.row : u64{place.row} * stride + place.column;
    }

    // Of tiles: as they lie in memory.
    MatrixFragment::Place place(u32 lane, u32 element) const;
};

// Both are null for any other instruction.
const MatrixProduct* matrix_product(const Kernel& kernel, Pc pc);
const MatrixTransfer* matrix_transfer(const Kernel& kernel, Pc pc);

}  // namespace warpchalk
