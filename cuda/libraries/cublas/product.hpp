// The product of two matrices, each column by column with no gaps.
//
// Each element is one chain of fused multiply-adds, in order. A plain kernel does the same, and at most sizes so does
// cuBLAS, which is why programs get away with tight tolerances. A BLAS for CPUs adds in another order.
#pragma once

#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::runtime::cublas {

struct ProductShape {
    u64 rows = 0;
    u64 columns = 0;
    u64 depth = 0;
    bool sums_in_half = false;  // As the tensor cores do: a sum is rounded after every 16 terms.
};

std::vector<f32> product(const std::vector<f32>& a, std::vector<f32> b, const ProductShape& shape);
std::vector<f64> product(const std::vector<f64>& a, std::vector<f64> b, const ProductShape& shape);

}  // namespace warpchalk::runtime::cublas
