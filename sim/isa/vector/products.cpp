#include "sim/isa/vector/products.hpp"

#include <cstring>

#include "sim/isa/vector/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/isa/vector/products.cpp"
#include <hwy/foreach_target.h>

#include "sim/isa/vector/narrow_floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

using vectorized::PlacedMatrix;
using vectorized::ProductSums;

constexpr u32 most_terms = 32 * 16;

struct Terms {
    alignas(64) std::array<f64, most_terms> values;
    alignas(64) std::array<f64, most_terms> scales;  // The power of two of the exponent field; 0 for a zero.
};

bool gather_terms(const PlacedMatrix& matrix, Registers registers, Terms& terms) {
    const std::byte* frame = registers.cells<std::byte>(0);
    const bool is_half = matrix.type == ptx::Type::f16;
    const bool is_narrow = is_half || matrix.type == ptx::Type::bf16;
    const std::size_t count = matrix.bytes.size();
    const u32* places = matrix.bytes.data();
    alignas(64) std::array<u32, most_terms> bits;
    const auto gather = [&](auto element) {
        HWY_UNROLL(8)
        for (std::size_t i = 0; i < count; ++i) {
            std::memcpy(&element, frame + places[i], sizeof element);
            bits[i] = element;
        }
    };
    is_narrow ? gather(u16{}) : gather(u32{});

    const TagOf<u32> du;
    const TagOf<f32> d;
    const TagOf<f64> wide;
    const auto exponent = hn::BitCast(d, hn::Set(du, 0x7f80'0000));
    const auto kept = hn::Set(du, matrix.type == ptx::Type::tf32 ? 0xffff'e000 : 0xffff'ffff);
    const auto least = hn::Set(d, is_half ? 0x1p-14F : 0x1p-126F);
    auto greatest = least;
    for (std::size_t i = 0; i < count; i += hn::MaxLanes(d)) {
        const auto cells = hn::Load(du, &bits[i]);
        const auto value = is_half ? half_to_single(cells)
                                   : hn::BitCast(d, is_narrow ? hn::ShiftLeft<16>(cells) : hn::And(cells, kept));
        const auto scale = hn::IfThenZeroElse(hn::Eq(value, hn::Zero(d)), hn::Max(hn::And(value, exponent), least));
        greatest = hn::Max(greatest, scale);
        hn::Store(hn::PromoteLowerTo(wide, value), wide, &terms.values[i]);
        hn::Store(hn::PromoteUpperTo(wide, value), wide, &terms.values[i + hn::MaxLanes(wide)]);
        hn::Store(hn::PromoteLowerTo(wide, scale), wide, &terms.scales[i]);
        hn::Store(hn::PromoteUpperTo(wide, scale), wide, &terms.scales[i + hn::MaxLanes(wide)]);
    }
    return hn::AllTrue(d, hn::IsFinite(greatest));
}

// Doubles hold each product exactly, and the sum of the whole numbers that they are cut off to.
bool sum_all_products(const PlacedMatrix& placed_a, const PlacedMatrix& placed_b, const PlacedMatrix& placed_c,
                      u32 columns, Registers registers, ProductSums& sums) {
    std::array<Terms, 3> terms;
    auto& [a, b, c] = terms;
    if (!gather_terms(placed_a, registers, a) || !gather_terms(placed_b, registers, b) ||
        !gather_terms(placed_c, registers, c))
        return false;
    const auto rows = static_cast<u32>(placed_c.bytes.size()) / columns;
    const auto depth = static_cast<u32>(placed_b.bytes.size()) / columns;
    const hn::CappedTag<f64, 8> d;
    const hn::Rebind<f32, decltype(d)> narrow;
    const hn::Rebind<u32, decltype(d)> words;

    // The passes are apart, so that many sums are under way at once.
    alignas(64) std::array<f64, ProductSums::most> to_units;
    for (u32 row = 0; row < rows; ++row) {
        for (u32 column = 0; column < columns; column += hn::MaxLanes(d)) {
            auto scale = hn::Max(hn::Load(d, &c.scales[row * columns + column]), hn::Set(d, 0x1p-300));
            HWY_UNROLL(4)
            for (u32 k = 0; k < depth; ++k)
                scale = hn::Max(scale, hn::Mul(hn::Set(d, a.scales[row * depth + k]),
                                               hn::Load(d, &b.scales[k * columns + column])));
            hn::Store(hn::Div(hn::Set(d, 0x1p25), scale), d, &to_units[row * columns + column]);
        }
    }
    auto abnormal = hn::MaskFalse(d);
    for (u32 row = 0; row < rows; ++row) {
        for (u32 column = 0; column < columns; column += hn::MaxLanes(d)) {
            const u32 at = row * columns + column;
            const auto factor = hn::Load(d, &to_units[at]);
            auto sum = hn::Trunc(hn::Mul(hn::Load(d, &c.values[at]), factor));
            HWY_UNROLL(4)
            for (u32 k = 0; k < depth; ++k) {
                const auto product =
                    hn::Mul(hn::Set(d, a.values[row * depth + k]), hn::Load(d, &b.values[k * columns + column]));
                sum = hn::Add(sum, hn::Trunc(hn::Mul(product, factor)));
            }
            const auto is_zero = hn::Eq(sum, hn::Zero(d));
            sum = hn::IfThenZeroElse(is_zero, hn::Div(sum, factor));
            const auto outside =
                hn::Or(hn::Lt(hn::Abs(sum), hn::Set(d, 0x1p-126)), hn::Ge(hn::Abs(sum), hn::Set(d, 0x1p128)));
            abnormal = hn::Or(abnormal, hn::AndNot(is_zero, outside));
            hn::Store(sum, d, &sums.exact[at]);
            hn::Store(hn::BitCast(words, hn::DemoteTo(narrow, first_24_bits(sum))), words, &sums.singles[at]);
        }
    }
    sums.all_normal = hn::AllFalse(d, abnormal);
    return true;
}

}  // namespace
}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpchalk {

HWY_EXPORT(sum_all_products);

bool vectorized::sum_products(const PlacedMatrix& a, const PlacedMatrix& b, const PlacedMatrix& c, u32 columns,
                              Registers registers, ProductSums& sums) {
    return HWY_DYNAMIC_DISPATCH(sum_all_products)(a, b, c, columns, registers, sums);
}

}  // namespace warpchalk
#endif
