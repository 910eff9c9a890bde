#include "sim/isa/directed_rounding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <random>

#include "tests/sim/isa/forms.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

namespace {

// Mostly at the ends of the range or near 1, and with few bits set or few clear: those cancel, tie, carry and
// underflow.
u64 awkward_number(std::mt19937_64& random, const FloatFormat& format) {
    const u64 top = first_lanes(format.exponent_bits);
    const std::array exponents{u64{0}, u64{1}, top / 2 - 1, top / 2, top / 2 + random() % 64, top - 1, random() & top};
    const u64 bit = u64{1} << (random() % format.fraction_bits);
    const std::array<u64, 6> fractions{0, 1, bit, ~u64{0}, ~bit, random()};
    const u64 exponent = exponents[random() % exponents.size()];
    const u64 fraction = fractions[random() % fractions.size()] & first_lanes(format.fraction_bits);
    return (random() & format.sign_bit()) | exponent << format.fraction_bits | fraction;
}

}  // namespace

TEST_CASE("directed rounding in software gives the processor's bits", "[isa]") {
    struct Row {
        std::string opcode;
        Operation operation;
        std::size_t sources;
    };
    const Row row = GENERATE(values<Row>({
        {"add", Operation::add, 2},
        {"sub", Operation::sub, 2},
        {"mul", Operation::mul, 2},
        {"fma", Operation::mad, 3},
        {"div", Operation::div, 2},
        {"rcp", Operation::rcp, 1},
        {"sqrt", Operation::sqrt, 1},
    }));
    const std::string type = GENERATE("f32", "ftz.f32", "f64");
    const u32 direction = GENERATE(1U, 2U, 3U);
    const FloatFormat format = type == "f64" ? double_format : single_format;
    const DirectedArithmetic arithmetic{row.operation, format, type == "ftz.f32", static_cast<Rounding>(direction)};

    Form form{fmt::format("{}.r{}.{} d, {:.{}};", row.opcode, "nzmp"[direction], type, "a, b, c", 3 * row.sources - 2),
              std::vector<u32>(row.sources + 1, format.bits()), std::vector(1024, std::vector<u64>(row.sources + 1))};
    std::mt19937_64 random(direction);
    std::string wrong;
    for (u32 round = 0; round < 8; ++round) {
        for (std::vector<u64>& numbers : form.cases)
            for (u64& number : numbers) number = awkward_number(random, format);
        const std::vector<u64> expected = evaluate(form);
        for (std::size_t index = 0; index < expected.size() && wrong.size() < 300; ++index) {
            std::array<u64, 3> cells{};
            std::copy_n(form.cases[index].begin(), row.sources, cells.begin());
            const std::optional<u64> result = arithmetic.in_software(cells);
            const f64 number = format.value(expected[index]);
            if (result ? *result != expected[index] : std::isfinite(number) && number != 0)
                wrong += fmt::format("{:x} gives {:x}, not {:x}; ", fmt::join(cells, ","), result.value_or(0),
                                     expected[index]);
        }
    }
    CAPTURE(form.ptx, wrong);
    CHECK(wrong.empty());
}
