// Which products in an index step from row to row, or from layer to layer. `row * n` does; `blockIdx.x * TILE` and
// `4 * i` only place a tile, or a thread's share, within one dimension.
#pragma once

#include "sim/shapes/index_terms.hpp"

namespace warpchalk::shapes {

struct Dimensions {
    u64 row_bytes = 0;     // 0 if the index shows no rows.
    u64 layer_bytes = 0;   // Likewise.
    bool is_firm = false;  // A parameter gives the row, or threads move both along and across it.
    u64 used_columns = 0;  // Of a row with a pitch, where a test of the column tells; else 0.
};

struct IndexContext {
    const guessing::KernelUse& use;
    const Launch& launch;
    const std::set<std::string>& parameters;  // Their keys.
};

Dimensions dimensions_of(const guessing::Subscript& subscript, u64 element_size, const IndexContext& context);

}  // namespace warpchalk::shapes
