#include "sim/isa/directed_rounding.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "sim/isa/formats/integer_format.hpp"

namespace warpchalk {
namespace {

// significand * 2^exponent. Where digits had to be dropped, the last bit is set.
struct Unrounded {
    bool negative = false;
    u128 significand = 0;
    int exponent = 0;

    int width() const {
        const auto upper = static_cast<u64>(significand >> 64);
        return upper != 0 ? 128 - std::countl_zero(upper) : 64 - std::countl_zero(static_cast<u64>(significand));
    }
    // The same number, with its last bit worth 2^unit.
    Unrounded in_units(int unit) const {
        if (significand == 0) return {negative, 0, unit};
        if (unit <= exponent) return {negative, significand << (exponent - unit), unit};
        const int dropped = std::min(unit - exponent, 127);
        const u128 kept = significand >> dropped;
        return {negative, kept | (kept << dropped != significand ? 1 : 0), unit};
    }
    // The least unit in which it leaves room for a carry.
    int finest_unit() const { return exponent + width() - 126; }
};

// The exponent of the least subnormal number.
int least_unit(const FloatFormat& format) {
    return 1 - format.bias() - static_cast<int>(format.fraction_bits);
}

Unrounded unpacked(const FloatFormat& format, u64 cell) {
    const u64 magnitude = cell & format.nan();
    const u64 scale = std::max<u64>(magnitude >> format.fraction_bits, 1) - 1;
    return {(cell & format.sign_bit()) != 0, magnitude - (scale << format.fraction_bits),
            least_unit(format) + static_cast<int>(scale)};
}

u64 rounded_magnitude(const FloatFormat& format, const Unrounded& number, Rounding rounding) {
    if (number.significand == 0) return 0;
    const int unit =
        std::max(number.exponent + number.width() - 1 - static_cast<int>(format.fraction_bits), least_unit(format));
    const auto halves = static_cast<u64>(number.in_units(unit - 1).significand);
    const u64 outwards = rounding == (number.negative ? Rounding::down : Rounding::up) ? 1 : 0;
    // The leading one adds itself to the exponent, and so does a carry out of the fraction.
    const u64 magnitude =
        (static_cast<u64>(unit - least_unit(format)) << format.fraction_bits) + (halves + outwards) / 2;
    return std::min(magnitude, format.largest() + outwards);
}

Unrounded unrounded_sum(Unrounded a, Unrounded b, Rounding rounding) {
    if ((a.significand == 0) != (b.significand == 0)) return a.significand != 0 ? a : b;
    const int unit = std::max(a.finest_unit(), b.finest_unit());
    a = a.in_units(unit);
    b = b.in_units(unit);
    if (a.negative == b.negative) return {a.negative, a.significand + b.significand, unit};
    if (a.significand == b.significand) return {rounding == Rounding::down};
    if (a.significand < b.significand) std::swap(a, b);
    return {a.negative, a.significand - b.significand, unit};
}

Unrounded unrounded_product(const Unrounded& a, const Unrounded& b) {
    return {a.negative != b.negative, a.significand * b.significand, a.exponent + b.exponent};
}

std::optional<Unrounded> unrounded_quotient(Unrounded a, const Unrounded& b) {
    if (b.significand == 0) return std::nullopt;
    a = a.in_units(a.finest_unit());
    return Unrounded{a.negative != b.negative,
                     a.significand / b.significand | (a.significand % b.significand != 0 ? 1 : 0),
                     a.exponent - b.exponent};
}

std::optional<Unrounded> unrounded_root(Unrounded a) {
    if (a.significand == 0) return a;
    if (a.negative) return std::nullopt;
    a = a.in_units(a.finest_unit() + (a.finest_unit() & 1));
    // One step of Newton's method from 52 good bits is right, or one too large.
    u128 root = static_cast<u64>(std::sqrt(static_cast<f64>(a.significand)));
    root = (root + a.significand / root) / 2;
    if (root * root > a.significand) --root;
    return Unrounded{false, root | (root * root != a.significand ? 1 : 0), a.exponent / 2};
}

std::optional<Unrounded> unrounded_result(Operation operation, const std::array<Unrounded, 3>& sources,
                                          Rounding rounding) {
    const auto& [a, b, c] = sources;
    switch (operation) {
        case Operation::add:
            return unrounded_sum(a, b, rounding);
        case Operation::sub:
            return unrounded_sum(a, {!b.negative, b.significand, b.exponent}, rounding);
        case Operation::mul:
            return unrounded_product(a, b);
        case Operation::mad:
            return unrounded_sum(unrounded_product(a, b), c, rounding);
        case Operation::div:
            return unrounded_quotient(a, b);
        case Operation::rcp:
            return unrounded_quotient({.significand = 1}, a);
        default:
            return unrounded_root(a);
    }
}

u32 rounded_sources(Operation operation) {
    if (operation == Operation::rcp || operation == Operation::sqrt) return 1;
    return operation == Operation::mad ? 3 : 2;
}

struct DirectedOp {
    Op inner;
    int direction;
    DirectedArithmetic arithmetic;
};

// The compiler cannot move arithmetic out of an indirect call, so the direction holds for exactly that call.
void run_directed(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& directed = op.data_as<DirectedOp>();
#ifdef __x86_64__
    // fesetround also sets the x87 unit, which takes longer than the arithmetic. Its directions lie three bits lower.
    const u32 usual = _mm_getcsr();
    _mm_setcsr(usual | static_cast<u32>(directed.direction) << 3);
    directed.inner.run(directed.inner, registers, active, execution);
    _mm_setcsr(usual);
#else
    std::fesetround(directed.direction);
    directed.inner.run(directed.inner, registers, active, execution);
    std::fesetround(FE_TONEAREST);
#endif
}

template <class Cell>
void run_directed_in_software(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& directed = op.data_as<DirectedOp>();
    LaneMask special = 0;
    for (const u32 lane : Lanes{active}) {
        std::array<u64, 3> cells{};
        for (u32 source = 0; source < rounded_sources(directed.arithmetic.operation); ++source)
            cells[source] = registers.cells<Cell>(op.slots[source + 1])[lane];
        if (const std::optional<u64> result = directed.arithmetic.in_software(cells)) {
            registers.cells<Cell>(op.slots[0])[lane] = static_cast<Cell>(*result);
        } else {
            special |= lane_bit(lane);
        }
    }
    if (special != 0) directed.inner.run(directed.inner, registers, special, execution);
}

// Asks again, because Emscripten's fesetround reports success.
bool processor_rounds(int direction) {
    std::fesetround(direction);
    const bool obeyed = std::fegetround() == direction;
    std::fesetround(FE_TONEAREST);
    return obeyed;
}

}  // namespace

std::optional<u64> DirectedArithmetic::in_software(const std::array<u64, 3>& cells) const {
    // Every expf has one of these, and doubles are quicker than wide integers.
    if (operation == Operation::mad && format.bits() == 32 && !ftz) {
        const auto term = [&](u32 source) -> f64 { return std::bit_cast<f32>(static_cast<u32>(cells[source])); };
        const f64 sum = add_rounding_to_odd(term(0) * term(1), term(2));
        if (std::isnormal(sum)) return format.round(sum, rounding);
    }
    std::array<Unrounded, 3> sources;
    for (u32 source = 0; source < rounded_sources(operation); ++source) {
        if ((cells[source] & format.nan()) > format.largest()) return std::nullopt;
        sources[source] = unpacked(format, ftz ? format.flush(cells[source]) : cells[source]);
    }
    const std::optional<Unrounded> result = unrounded_result(operation, sources, rounding);
    if (!result) return std::nullopt;
    const u64 sign = result->negative ? format.sign_bit() : 0;
    const u64 magnitude = rounded_magnitude(format, *result, rounding);
    if (!ftz) return sign | magnitude;

    // As in vector/floating.cpp: doubling shows whether the least normal number was reached only for lack of digits.
    const u64 least_normal = u64{1} << format.fraction_bits;
    if (magnitude == least_normal && operation != Operation::rcp &&
        rounded_magnitude(format, {result->negative, result->significand, result->exponent + 1}, rounding) <
            2 * least_normal)
        return sign;
    return format.flush(sign | magnitude);
}

void apply_rounding(Decoder& decoder, Op& op, const DirectedArithmetic& arithmetic) {
    if (arithmetic.rounding == Rounding::nearest) return;
    constexpr std::array directions{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    const int direction = directions[static_cast<u32>(arithmetic.rounding)];
    op.data = decoder.keep(DirectedOp{op, direction, arithmetic});
    if (processor_rounds(direction)) {
        op.run = run_directed;
    } else {
        op.run = arithmetic.format.bits() == 64 ? run_directed_in_software<u64> : run_directed_in_software<u32>;
    }
}

}  // namespace warpchalk
