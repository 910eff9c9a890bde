// Vector code against what it means for one lane, on seeded numbers and on every target.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <cmath>
#include <functional>
#include <limits>
#include <random>

#include "sim/base/aligned_bytes.hpp"
#include "sim/isa/formats/integer_format.hpp"
#include "sim/isa/tensor_core.hpp"
#include "sim/isa/vector/curves.hpp"
#include "tests/sim/isa/forms.hpp"
#include "tests/sim/isa/vector_targets.hpp"

namespace warpchalk::testing {
namespace {
namespace one_lane {

constexpr u32 unit_fraction_mask = (1U << 23) - 1;

// The special function unit never rounds.
f64 first_24_bits(s64 sum) {
    const int spare = std::max(0, 40 - std::countl_zero(static_cast<u64>(sum)));
    return static_cast<f64>(sum >> spare << spare);
}

f64 interpolated_sine(f64 turn) {
    const auto fixed = static_cast<u32>(turn * 0x1p25);
    const u32 quarter = fixed >> 23;
    const f64 size = first_24_bits(sine_curve.at((quarter % 2 == 0 ? fixed : ~fixed) & unit_fraction_mask)) * 0x1p-37;
    return quarter % 4 < 2 ? size : -size;
}

f64 interpolated_logarithm(f64 x) {
    if (x == 1) return 0;
    const s64 sum = (logarithm_curve.at(static_cast<u32>(std::bit_cast<u64>(x) >> 29) & unit_fraction_mask) >> 2) +
                    std::ilogb(x) * (s64{1} << 36);
    return (sum < 0 ? -first_24_bits(~sum) : first_24_bits(sum)) * 0x1p-36;
}

constexpr f64 undefined_result = std::numeric_limits<f64>::quiet_NaN();

f64 binary_logarithm(f64 x) {
    if (x == 0) return -std::numeric_limits<f64>::infinity();
    if (x < 0) return undefined_result;
    if (!std::isfinite(x)) return x;
    return x < 0x1p-126 ? interpolated_logarithm(x * 0x1p24) - 24 : interpolated_logarithm(x);
}

// The hardware first scales to turns in f32, rounding towards zero, which is why its error grows with the angle.
f64 fraction_of_turn(f64 angle) {
    const f64 turns = std::abs(angle) * turns_in_a_radian;
    const f64 rounded = single_format.value(single_format.flush(single_format.round(turns, Rounding::zero)));
    return rounded - std::floor(rounded);
}

f64 sine(f64 x) {
    if (!std::isfinite(x)) return undefined_result;
    return std::copysign(1.0, x) * interpolated_sine(fraction_of_turn(x));
}

f64 cosine(f64 x) {
    return std::isfinite(x) ? interpolated_sine(fraction_of_turn(x) + 0.25) : undefined_result;
}

f64 reciprocal_seed(f64 x) {
    if (!std::isnormal(x)) return 1 / x;
    const u32 fraction = static_cast<u32>(std::bit_cast<u64>(x) >> 29) & unit_fraction_mask;
    return std::copysign(std::ldexp(first_24_bits(reciprocal_curve.at(fraction)), -39 - std::ilogb(x)), x);
}

f64 reciprocal_root_seed(f64 x) {
    if (!std::isnormal(x) || x < 0) return 1 / std::sqrt(x);
    const int exponent = std::ilogb(x);
    const u32 fraction =
        static_cast<u32>(exponent & 1) << 23 | (static_cast<u32>(std::bit_cast<u64>(x) >> 29) & unit_fraction_mask);
    return std::ldexp(fraction == 0 ? 0x1p40 : first_24_bits(reciprocal_root_curve.at(fraction)),
                      -40 - (exponent >> 1));
}

using Meaning = std::function<u64(u64 a, u64 b, u64 c)>;

Meaning of_single(f64 (*function)(f64), bool ftz = false) {
    const auto flush = [ftz](u64 cell) { return ftz ? single_format.flush(cell) : cell; };
    return [=](u64 a, u64, u64) { return flush(single_format.round(function(single_format.value(flush(a))))); };
}

Meaning of_upper_word(f64 (*function)(f64)) {
    return [=](u64 a, u64, u64) {
        const f64 result = function(double_format.value(double_format.flush(a >> 32 << 32)));
        return (std::isnan(result) ? double_format.nan() : double_format.flush(std::bit_cast<u64>(result))) >> 32 << 32;
    };
}

Meaning of_halves(u32 elements, f64 (*function)(f64, f64, f64), FloatFormat format = half_format, bool ftz = false) {
    const auto flush = [=](u64 cell) { return ftz ? format.flush(cell) : cell; };
    return [=](u64 a, u64 b, u64 c) {
        u64 cell = 0;
        for (u32 shift = 0; shift < 16 * elements; shift += 16) {
            const auto half = [&](u64 source) { return format.value(flush(source >> shift)); };
            cell |= flush(format.round(function(half(a), half(b), half(c)))) << shift;
        }
        return cell;
    };
}

Meaning converted(FloatFormat to, FloatFormat from, Rounding rounding = Rounding::nearest) {
    return [=](u64 a, u64, u64) { return to.round(from.value(a), rounding); };
}

Meaning converted_pair(FloatFormat to, Rounding rounding) {
    const Meaning one = converted(to, single_format, rounding);
    return [=](u64 a, u64 b, u64) { return one(a, 0, 0) << 16 | one(b, 0, 0); };
}

Meaning of_integers(bool is_signed, s128 (*function)(s128, s128)) {
    const IntegerFormat format{64, is_signed};
    return [=](u64 a, u64 b, u64) { return static_cast<u64>(function(format.value(a), format.value(b))); };
}

Meaning to_integer(f64 (*whole)(f64)) {
    return [=](u64 a, u64, u64) -> u64 {
        const f64 number = std::bit_cast<f64>(a);
        if (std::isnan(number)) return 0x8000'0000;
        return static_cast<u32>(static_cast<s32>(std::clamp(whole(number), -0x1p31, 0x1p31 - 1)));
    };
}

}  // namespace one_lane

struct VectorRow {
    std::string ptx;
    std::vector<u32> bits;
    one_lane::Meaning meaning;
};

std::vector<VectorRow> vector_rows() {
    using namespace one_lane;
    const auto sum = [](f64 a, f64 b, f64) { return add_rounding_to_odd(a, b); };
    const auto difference = [](f64 a, f64 b, f64) { return add_rounding_to_odd(a, -b); };
    const auto product = [](f64 a, f64 b, f64) { return a * b; };
    const auto fused = [](f64 a, f64 b, f64 c) { return add_rounding_to_odd(a * b, c); };
    const auto unit_sum = [](f64 a, f64 b, f64) { return clamp_to_unit(add_rounding_to_odd(a, b)); };
    const auto greater = [](f64 a, f64 b, f64) {
        return std::isnan(a) || b > a || (b == a && std::signbit(a)) ? b : a;
    };
    const auto is_less = [](f64 a, f64 b, f64) { return a < b ? 1.0 : 0.0; };
    const auto unsigned_byte = [](u64 a, u64, u64) {
        const f64 number = single_format.value(a);
        return static_cast<u64>(number > 0 ? std::min(std::nearbyint(number), 255.0) : 0);
    };
    const auto quotient = [](s128 a, s128 b) { return b == 0 ? -1 : a / b; };
    const auto remainder = [](s128 a, s128 b) { return b == 0 ? -1 : a % b; };
    const auto high = [](bool is_signed) -> Meaning {
        return [=](u64 a, u64 b, u64) { return IntegerFormat{64, is_signed}.high_product(a, b); };
    };
    const auto whole_double = [](u64 a, u64, u64) {
        const f64 number = std::bit_cast<f64>(a);
        return std::isnan(number) ? a | u64{1} << 51 : std::bit_cast<u64>(std::nearbyint(number));
    };
    return {
        {"sin.approx.f32 d, a;", {32, 32}, of_single(sine)},
        {"cos.approx.ftz.f32 d, a;", {32, 32}, of_single(cosine, true)},
        {"lg2.approx.f32 d, a;", {32, 32}, of_single(binary_logarithm)},
        {"lg2.approx.ftz.f32 d, a;", {32, 32}, of_single(binary_logarithm, true)},
        {"add.f16 d, a, b;", {16, 16, 16}, of_halves(1, sum)},
        {"sub.f16x2 d, a, b;", {32, 32, 32}, of_halves(2, difference)},
        {"mul.f16x2 d, a, b;", {32, 32, 32}, of_halves(2, product)},
        {"fma.rn.f16x2 d, a, b, c;", {32, 32, 32, 32}, of_halves(2, fused)},
        {"add.ftz.sat.f16x2 d, a, b;", {32, 32, 32}, of_halves(2, unit_sum, half_format, true)},
        {"add.bf16 d, a, b;", {16, 16, 16}, of_halves(1, sum, bfloat_format)},
        {"mul.bf16x2 d, a, b;", {32, 32, 32}, of_halves(2, product, bfloat_format)},
        {"fma.rn.bf16x2 d, a, b, c;", {32, 32, 32, 32}, of_halves(2, fused, bfloat_format)},
        {"max.bf16x2 d, a, b;", {32, 32, 32}, of_halves(2, greater, bfloat_format)},
        {"set.lt.ftz.f16x2.f16x2 d, a, b;", {32, 32, 32}, of_halves(2, is_less, half_format, true)},
        {"rcp.approx.ftz.f64 d, a;", {64, 64}, of_upper_word(reciprocal_seed)},
        {"rsqrt.approx.ftz.f64 d, a;", {64, 64}, of_upper_word(reciprocal_root_seed)},
        {"cvt.rn.bf16x2.f32 d, a, b;", {32, 32, 32}, converted_pair(bfloat_format, Rounding::nearest)},
        {"cvt.rz.f16x2.f32 d, a, b;", {32, 32, 32}, converted_pair(half_format, Rounding::zero)},
        {"cvt.rp.bf16.f32 d, a;", {16, 32}, converted(bfloat_format, single_format, Rounding::up)},
        {"cvt.rm.f16.bf16 d, a;", {16, 16}, converted(half_format, bfloat_format, Rounding::down)},
        {"cvt.rni.u8.f32 d, a;", {32, 32}, unsigned_byte},
        {"cvt.rn.f32.s64 d, a;",
         {32, 64},
         [](u64 a, u64, u64) { return std::bit_cast<u32>(static_cast<f32>(static_cast<s64>(a))); }},
        {"cvt.rn.f64.u64 d, a;", {64, 64}, [](u64 a, u64, u64) { return std::bit_cast<u64>(static_cast<f64>(a)); }},
        {"cvt.f32.f16 d, a;", {32, 16}, converted(single_format, half_format)},
        {"cvt.rn.f16.f32 d, a;", {16, 32}, converted(half_format, single_format)},
        {"cvt.rn.bf16.f32 d, a;", {16, 32}, converted(bfloat_format, single_format)},
        {"cvt.rni.s32.f64 d, a;", {32, 64}, to_integer([](f64 x) { return std::nearbyint(x); })},
        {"cvt.rmi.s32.f64 d, a;", {32, 64}, to_integer([](f64 x) { return std::floor(x); })},
        {"cvt.rni.f64.f64 d, a;", {64, 64}, whole_double},
        {"div.u64 d, a, b;", {64, 64, 64}, of_integers(false, quotient)},
        {"div.s64 d, a, b;", {64, 64, 64}, of_integers(true, quotient)},
        {"rem.u64 d, a, b;", {64, 64, 64}, of_integers(false, remainder)},
        {"rem.s64 d, a, b;", {64, 64, 64}, of_integers(true, remainder)},
        {"min.s64 d, a, b;", {64, 64, 64}, of_integers(true, [](s128 a, s128 b) { return std::min(a, b); })},
        {"max.u64 d, a, b;", {64, 64, 64}, of_integers(false, [](s128 a, s128 b) { return std::max(a, b); })},
        {"mul.hi.u64 d, a, b;", {64, 64, 64}, high(false)},
        {"mul.hi.s64 d, a, b;", {64, 64, 64}, high(true)},
        {"mov.b32 {g, h}, a; mov.b32 d, {h, g};",
         {32, 32},
         [](u64 a, u64, u64) { return std::rotl(static_cast<u32>(a), 16); }},
    };
}

// The lanes of a warp are of one kind, since some vector code chooses its way by all of them.
u64 seeded_operand(std::mt19937_64& random, u32 bits, std::size_t warp) {
    const u64 any = random() & first_lanes(bits);
    // Numbers that have few bits make ties, and the ends of ranges.
    const u64 sparse = any & ~first_lanes(static_cast<u32>(random() % bits));
    const f64 moderate =
        std::ldexp(static_cast<f64>(static_cast<s32>(random()) >> random() % 24), static_cast<int>(random() % 48) - 44);
    const u64 number =
        bits == 64 ? std::bit_cast<u64>(moderate) : (bits == 32 ? single_format : half_format).round(moderate);
    const std::array kinds{any,    sparse, ~sparse & first_lanes(bits), (any >> bits / 5) >> random() % bits,
                           number, number};
    return kinds[warp % kinds.size()];
}

TEST_CASE("vector code gives each lane the bits of its meaning", "[vector]") {
    const VectorRow row = GENERATE(from_range(vector_rows()));
    CAPTURE(row.ptx);
    std::mt19937_64 random(20);
    for (int round = 0; round < 3; ++round) {
        Form form{row.ptx, row.bits};
        std::vector<u64> expected;
        for (std::size_t thread = 0; thread < 1024; ++thread) {
            std::vector<u64>& numbers = form.cases.emplace_back(3);
            for (std::size_t source = 1; source < row.bits.size(); ++source)
                numbers[source - 1] = seeded_operand(random, row.bits[source], thread / 32);
            expected.push_back(row.meaning(numbers[0], numbers[1], numbers[2]));
            numbers.resize(row.bits.size());
        }
        on_every_target([&] {
            const std::vector<u64> results = evaluate(form);
            const auto wrong = static_cast<std::size_t>(std::ranges::mismatch(results, expected).in1 - results.begin());
            if (wrong != results.size())
                FAIL_CHECK(std::hex << form.cases[wrong][0] << " " << form.cases[wrong][1] << " gives "
                                    << results[wrong] << ", not " << expected[wrong]);
            CHECK(wrong == results.size());
        });
    }
}

TEST_CASE("a tensor core's vector code adds up as one element at a time does", "[vector]") {
    using ptx::Type;
    const auto [input, output, rows, columns, depth] =
        GENERATE(table<Type, Type, u32, u32, u32>({{Type::f16, Type::f32, 16, 16, 16},
                                                   {Type::f16, Type::f16, 8, 32, 16},
                                                   {Type::bf16, Type::f32, 32, 8, 16},
                                                   {Type::tf32, Type::f32, 16, 16, 8},
                                                   {Type::s8, Type::s32, 16, 16, 16},
                                                   {Type::u8, Type::s32, 16, 8, 32},
                                                   {Type::f64, Type::f64, 16, 8, 8}}));
    Slot next = 0;
    const auto with_slots = [&](MatrixFragment fragment) {
        while (fragment.slots.size() < fragment.distinct_registers())
            fragment.slots.push_back(std::exchange(next, next + matrix_lanes * fragment.register_bytes()));
        return fragment;
    };
    const u32 run = std::max(4 / ptx::size_of(input), 1U);
    const MatrixFragment sums{output, rows, columns, 2, columns == 32};
    const MatrixProduct plain{with_slots(sums), with_slots({input, rows, depth, run}),
                              with_slots({input, depth, columns, run, true, columns == 16}), with_slots(sums),
                              input == Type::u8};
    MatrixProduct planned = plain;
    planned.plan();
    REQUIRE(planned.vector_plan);

    std::mt19937 random(21);
    u32 served = 0;
    for (u32 round = 0; round < 60; ++round) {
        // Between them, these masks give zeros, subnormal numbers, sums that overflow, and numbers that are not finite.
        constexpr std::array masks{0xbfff'bfffU, 0xc7ff'c7ffU, 0x83ff'83ffU, 0xfbff'fbffU,
                                   0xb800'b800U, 0xffff'ffffU, 0x3fff'3fffU};
        AlignedBytes frame;
        frame.grow_to(next);
        for (u32& cell : std::span(Registers(frame.data()).cells<u32>(0), next / sizeof(u32)))
            cell = random() % 8 < round / 8 ? 0 : (random() & masks[round % masks.size()]) | (round % 2) * 0x3800'3800;
        AlignedBytes expected = frame;
        served += vectorized::multiply(*planned.vector_plan, Registers(AlignedBytes(frame).data())) ? 1 : 0;
        plain.compute(Registers(expected.data()));
        on_every_target([&] {
            AlignedBytes result = frame;
            planned.compute(Registers(result.data()));
            CAPTURE(input, output, round);
            CHECK(std::ranges::equal(result.view(), expected.view()));
        });
    }
    CHECK(served >= 15);
}

}  // namespace
}  // namespace warpchalk::testing
