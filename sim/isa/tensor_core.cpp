#include "sim/isa/tensor_core.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace warpchalk {
namespace {

constexpr u32 tile_lines = 8;
constexpr u32 largest_matrix = 32 * 16;

struct MatrixTerm {
    f64 value = 0;
    // The power of two of its exponent field; 0 for a zero.
    f64 scale = 0;
};
using MatrixTerms = std::array<MatrixTerm, largest_matrix>;

void gather_terms(const MatrixFragment& fragment, Registers registers, MatrixTerms& terms) {
    const FloatFormat format = FloatFormat::of(fragment.type);
    const u32 kept_bits = fragment.type == ptx::Type::tf32 ? 0xffff'e000 : 0xffff'ffff;
    for (u32 lane = 0; lane < matrix_lanes; ++lane) {
        for (u32 element = 0; element < fragment.elements(); ++element) {
            const u64 bits = fragment.read(registers, lane, element) & kept_bits;
            const f64 value = format.value(bits);
            const u64 power = std::max(bits & format.infinity(), u64{1} << format.fraction_bits);
            const auto [row, column] = fragment.place(lane, element);
            terms[row * fragment.columns + column] = {value, value == 0 ? 0 : format.value(power)};
        }
    }
}

// The exact products and the addend are lined up with the greatest exponent, and cut off 25 bits below it.
f64 sum_products(const MatrixTerm* a, const MatrixTerm* b, u32 b_stride, u32 count, MatrixTerm addend) {
    f64 scale = addend.scale;
    f64 plain_sum = addend.value;
    for (u32 k = 0; k < count; ++k) {
        scale = std::max(scale, a[k].scale * b[k * b_stride].scale);
        plain_sum += a[k].value * b[k * b_stride].value;
    }
    if (!std::isfinite(plain_sum)) return plain_sum;
    if (scale == 0) return 0;
    const f64 to_units = 0x1p25 / scale;
    auto sum = static_cast<s64>(addend.value * to_units);
    for (u32 k = 0; k < count; ++k) sum += static_cast<s64>(a[k].value * b[k * b_stride].value * to_units);
    return static_cast<f64>(sum) / to_units;
}

u32 round_sum(f64 sum, ptx::Type addend, ptx::Type result) {
    if (addend == ptx::Type::f16 && result == addend) return static_cast<u32>(half_format.round(sum));
    // Although the sum is cut off, one that is too large becomes infinite.
    const auto rounding = std::abs(sum) < 0x1p128 ? Rounding::zero : Rounding::nearest;
    const u64 single = single_format.round(sum, rounding);
    return static_cast<u32>(result == ptx::Type::f16 ? half_format.round(single_format.value(single)) : single);
}

template <class Number>
Number matrix_element(ptx::Type type, u64 bits) {
    if constexpr (std::is_floating_point_v<Number>)
        return std::bit_cast<f64>(bits);
    else
        return type == ptx::Type::s8 ? static_cast<s8>(bits) : static_cast<s32>(bits);
}

// Integers and doubles are added term by term, in the order of k.
template <class Number>
void multiply_in_order(const MatrixProduct& product, Registers registers) {
    const auto gathered = [&](const MatrixFragment& fragment) {
        std::array<Number, largest_matrix> values;
        for (u32 lane = 0; lane < matrix_lanes; ++lane) {
            for (u32 element = 0; element < fragment.elements(); ++element) {
                const auto [row, column] = fragment.place(lane, element);
                values[row * fragment.columns + column] =
                    matrix_element<Number>(fragment.type, fragment.read(registers, lane, element));
            }
        }
        return values;
    };
    const auto a = gathered(product.a);
    const auto b = gathered(product.b);
    const auto c = gathered(product.c);
    const u32 depth = product.a.columns;
    const u32 width = product.b.columns;
    for (u32 lane = 0; lane < matrix_lanes; ++lane) {
        for (u32 element = 0; element < product.d.elements(); ++element) {
            const auto [row, column] = product.d.place(lane, element);
            Number sum = c[row * width + column];
            if constexpr (std::is_floating_point_v<Number>) {
                for (u32 k = 0; k < depth; ++k) sum = std::fma(a[row * depth + k], b[k * width + column], sum);
            } else {
                for (u32 k = 0; k < depth; ++k) sum += a[row * depth + k] * b[k * width + column];
                if (product.saturates)
                    sum = std::clamp<s64>(sum, std::numeric_limits<s32>::min(), std::numeric_limits<s32>::max());
            }
            product.d.write(registers, lane, element, std::bit_cast<u64>(sum));
        }
    }
}

bool has_vector_code(const MatrixProduct& product) {
    const auto& [d, a, b, c, saturates, plan] = product;
    if (a.run != b.run || d.slots.size() != d.distinct_registers()) return false;
    const std::array types{d.type, a.type, b.type, c.type};
    const auto doubles = static_cast<std::size_t>(std::ranges::count(types, ptx::Type::f64));
    if (doubles != 0) return doubles == types.size();
    if (d.type == ptx::Type::s32) return c.type == d.type && a.element_bytes() == 1;
    return std::ranges::all_of(types, ptx::is_float) && a.columns <= 16;
}

vectorized::FragmentCells cells_of(const MatrixFragment& fragment) {
    return {fragment.type, {fragment.slots.begin(), fragment.slots.begin() + fragment.distinct_registers()}};
}

// An element of the first lane: its line, and where it lies along that.
std::pair<u32, u32> line_and_place(const MatrixFragment& fragment, u32 element) {
    const auto [row, column] = fragment.place(0, element);
    return fragment.lines_are_columns ? std::pair{column, row} : std::pair{row, column};
}

}  // namespace

MatrixFragment::Place MatrixFragment::place(u32 lane, u32 element) const {
    const u32 tile = element / run;
    const u32 tiles_along = (lines_are_columns ? rows : columns) / (4 * run);
    const u32 stack = tiles_follow_lines || (lines_are_columns ? columns : rows) == tile_lines ? 1 : 2;
    const u32 line = tile_lines * (tile % stack + tile / (stack * tiles_along) * stack) + lane / 4;
    const u32 along = (tile / stack % tiles_along * 4 + lane % 4) * run + element % run;
    return lines_are_columns ? Place{along, line} : Place{line, along};
}

u64 MatrixFragment::read(Registers registers, u32 lane, u32 element) const {
    const u32 bytes = element_bytes();
    if (bytes == 8) return registers.cells<u64>(slots[element])[lane];
    const u32 cell = registers.cells<u32>(slots[element * bytes / 4])[lane];
    return cell >> (element * bytes % 4 * 8) & (0xffff'ffffU >> (32 - 8 * bytes));
}

void MatrixFragment::write(Registers registers, u32 lane, u32 element, u64 bits) const {
    const u32 bytes = element_bytes();
    if (bytes == 8) {
        registers.cells<u64>(slots[element])[lane] = bits;
        return;
    }
    const u32 shift = element * bytes % 4 * 8;
    const u32 mask = 0xffff'ffffU >> (32 - 8 * bytes) << shift;
    for (std::size_t index = element * bytes / 4; index < slots.size(); index += elements() * bytes / 4) {
        u32& cell = registers.cells<u32>(slots[index])[lane];
        cell = (cell & ~mask) | (static_cast<u32>(bits) << shift & mask);
    }
}

void MatrixProduct::plan() {
    if (!has_vector_code(*this)) return;
    const MatrixFragment& own = d.lines_are_columns ? b : a;
    const MatrixFragment& other = d.lines_are_columns ? a : b;
    vector_plan = {cells_of(own), cells_of(other), cells_of(c), cells_of(d), {}, saturates};
    for (u32 first = 0; first < d.elements(); first += 2) {
        const auto [own_line, other_line] = line_and_place(d, first);
        auto& steps = vector_plan->pairs.emplace_back();
        for (u32 x = 0; x < own.elements(); ++x) {
            const auto [line, k] = line_and_place(own, x);
            for (u32 y = 0; y < other.elements() && line == own_line; ++y)
                if (line_and_place(other, y) == std::pair{other_line, k}) steps.push_back({x, y});
        }
    }
}

void MatrixProduct::compute(Registers registers) const {
    if (vector_plan && vectorized::multiply(*vector_plan, registers)) return;
    if (d.type == ptx::Type::s32) return multiply_in_order<s64>(*this, registers);
    if (d.type == ptx::Type::f64) return multiply_in_order<f64>(*this, registers);
    std::array<MatrixTerms, 3> terms;
    gather_terms(a, registers, terms[0]);
    gather_terms(b, registers, terms[1]);
    gather_terms(c, registers, terms[2]);
    for (u32 lane = 0; lane < matrix_lanes; ++lane) {
        for (u32 element = 0; element < d.elements(); ++element) {
            const auto [row, column] = d.place(lane, element);
            const f64 sum = sum_products(&terms[0][row * a.columns], &terms[1][column], b.columns, a.columns,
                                         terms[2][row * c.columns + column]);
            d.write(registers, lane, element, round_sum(sum, c.type, d.type));
        }
    }
}

}  // namespace warpchalk
