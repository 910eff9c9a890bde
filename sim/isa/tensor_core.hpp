// How an H100 spreads a matrix over the registers of a warp, and how its tensor cores add up products.
#pragma once

#include <optional>
#include <vector>

#include "sim/isa/formats/float_format.hpp"
#include "sim/isa/vector/products.hpp"
#include "sim/machine/op.hpp"

namespace warpchalk {

inline constexpr u32 matrix_lanes = 32;

// A matrix is cut into tiles of eight lines. Four neighbouring lanes share a line, and each has a run of its elements.
struct MatrixFragment {
    struct Place {
        u32 row;
        u32 column;
    };

    ptx::Type type = ptx::Type::f16;
    u32 rows = 0;
    u32 columns = 0;
    u32 run = 2;
    bool lines_are_columns = false;
    bool tiles_follow_lines = false;  // The next tile goes on along the same lines, and not on to the next eight.
    std::vector<Slot> slots;

    u32 element_bytes() const { return ptx::size_of(type); }
    u32 register_bytes() const { return type == ptx::Type::f64 ? 8 : 4; }
    // Of each lane. Any further registers repeat these.
    u32 elements() const { return rows * columns / matrix_lanes; }
    u32 distinct_registers() const { return elements() * element_bytes() / register_bytes(); }
    Place place(u32 lane, u32 element) const;

    u64 read(Registers registers, u32 lane, u32 element) const;
    void write(Registers registers, u32 lane, u32 element, u64 bits) const;
};

// d = a b + c
struct MatrixProduct {
    MatrixFragment d;
    MatrixFragment a;
    MatrixFragment b;
    MatrixFragment c;
    bool saturates = false;  // Of integers.
    std::optional<vectorized::ProductPlan> vector_plan;

    // Once the fragments are known.
    void plan();
    void compute(Registers registers) const;
};

}  // namespace warpchalk
