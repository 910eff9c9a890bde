// The sums of a tensor core's products, as vector code. sim/isa/tensor_core.cpp defines them.
#pragma once

#include <array>
#include <vector>

#include "sim/machine/op.hpp"
#include "sim/ptx/type.hpp"

namespace warpchalk::vectorized {

struct PlacedMatrix {
    ptx::Type type = ptx::Type::f16;
    std::vector<u32> bytes;  // Where each element lies in the frame, row by row.
};

// Row by row.
struct ProductSums {
    static constexpr u32 most = 16 * 16;

    alignas(64) std::array<f64, most> exact;
    alignas(64) std::array<u32, most> singles;  // Cut off to f32. Meaningless unless `all_normal`.
    bool all_normal;                            // Or zero, as an f32.
};

// a b + c, of floats that are no wider than f32. False if any is not finite.
bool sum_products(const PlacedMatrix& a, const PlacedMatrix& b, const PlacedMatrix& c, u32 columns, Registers registers,
                  ProductSums& sums);

}  // namespace warpchalk::vectorized
