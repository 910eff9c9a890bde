#include "cuda/libraries/cublas/product.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace warpchalk::runtime::cublas {
namespace {

// A tile of sums fills half of AVX2's registers.
template <class Real>
constexpr u64 tile_rows = 64 / sizeof(Real);
constexpr u64 tile_columns = 4;

template <class Real>
using Tile = std::array<Real, tile_rows<Real> * tile_columns>;

// `panel` has the tile's rows of the first factor, a column at a time; `b` has its columns of the second.
template <class Real>
[[gnu::always_inline]] inline void add_terms_of(Tile<Real>& tile, const Real* panel, const Real* b, u64 depth,
                                                u64 terms) {
    Tile<Real> sums = tile;
    for (u64 term = 0; term < terms; ++term) {
#pragma GCC unroll 4
        for (u64 column = 0; column < tile_columns; ++column) {
#pragma GCC unroll 16
            for (u64 row = 0; row < tile_rows<Real>; ++row) {
                Real& sum = sums[column * tile_rows<Real> + row];
                sum = std::fma(panel[term * tile_rows<Real> + row], b[column * depth + term], sum);
            }
        }
    }
    tile = sums;
}

[[gnu::target_clones("arch=x86-64-v3", "default")]] void add_terms(Tile<f32>& tile, const f32* panel, const f32* b,
                                                                   u64 depth, u64 terms) {
    add_terms_of<f32>(tile, panel, b, depth, terms);
}

[[gnu::target_clones("arch=x86-64-v3", "default")]] void add_terms(Tile<f64>& tile, const f64* panel, const f64* b,
                                                                   u64 depth, u64 terms) {
    add_terms_of<f64>(tile, panel, b, depth, terms);
}

// Adding a number that is 2^13 times as large leaves a half's bits. The toolkit's conversion is far slower.
[[gnu::target_clones("arch=x86-64-v3", "default")]] void round_to_halves(Tile<f32>& tile) {
    constexpr u32 infinity = std::bit_cast<u32>(std::numeric_limits<f32>::infinity());
    constexpr u32 largest = std::bit_cast<u32>(65504.0F);
    for (f32& sum : tile) {
        const u32 exponent = std::bit_cast<u32>(sum) & infinity;
        const u32 bounded = std::min(std::max(exponent, std::bit_cast<u32>(0x1p-14F)), std::bit_cast<u32>(0x1p15F));
        const f32 larger = std::bit_cast<f32>(bounded) * 0x1p13F;
        const u32 rounded = std::bit_cast<u32>(std::abs(sum) + larger - larger);
        sum = std::copysign(std::bit_cast<f32>(rounded > largest ? std::max(rounded, infinity) : rounded), sum);
    }
}

template <class Real>
Tile<Real> tile_of(const Real* panel, const Real* b, const ProductShape& shape) {
    Tile<Real> tile{};
    const u64 at_once = shape.sums_in_half ? 16 : shape.depth;
    for (u64 term = 0; term < shape.depth; term += at_once) {
        add_terms(tile, panel + term * tile_rows<Real>, b + term, shape.depth, std::min(at_once, shape.depth - term));
        if constexpr (std::is_same_v<Real, f32>)
            if (shape.sums_in_half) round_to_halves(tile);
    }
    return tile;
}

template <class Real>
std::vector<Real> product_of(const std::vector<Real>& a, std::vector<Real> b, const ProductShape& shape) {
    constexpr u64 height = tile_rows<Real>;
    constexpr u64 band = 64;  // Of the second factor's columns, which stay in the cache.
    const u64 rows = shape.rows;
    const u64 depth = shape.depth;
    std::vector<Real> panels(round_up(rows, height) * depth);
    for (u64 top = 0; top < rows; top += height)
        for (u64 term = 0; term < depth; ++term)
            std::copy_n(&a[term * rows + top], std::min(height, rows - top), &panels[top * depth + term * height]);
    b.resize(round_up(shape.columns, tile_columns) * depth);

    std::vector<Real> result(rows * shape.columns);
    for (u64 first = 0; first < shape.columns; first += band) {
        const u64 end = std::min(first + band, shape.columns);
        for (u64 top = 0; top < rows; top += height) {
            for (u64 left = first; left < end; left += tile_columns) {
                const Tile<Real> tile = tile_of(panels.data() + top * depth, b.data() + left * depth, shape);
                for (u64 column = left; column < std::min(left + tile_columns, end); ++column)
                    std::copy_n(&tile[(column - left) * height], std::min(height, rows - top),
                                &result[column * rows + top]);
            }
        }
    }
    return result;
}

}  // namespace

std::vector<f32> product(const std::vector<f32>& a, std::vector<f32> b, const ProductShape& shape) {
    return product_of(a, std::move(b), shape);
}

std::vector<f64> product(const std::vector<f64>& a, std::vector<f64> b, const ProductShape& shape) {
    return product_of(a, std::move(b), shape);
}

}  // namespace warpchalk::runtime::cublas
