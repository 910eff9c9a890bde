// Whole kernels from tests/data/hardware/kernels, against the words that they wrote on an H100.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>

#include "sim/isa/formats/float_format.hpp"
#include "tests/sim/isa/bench.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

namespace {

// Compares numbers of `format`, or plain words if there is none.
void check_kernel(Bench& bench, const std::string& kernel, const FloatFormat* format = nullptr, f64 tolerance = 0) {
    static const std::vector<HardwareRow> rows = hardware_rows("kernel_results.txt");
    const auto row = std::ranges::find(rows, kernel, &HardwareRow::heading);
    REQUIRE(row != rows.end());
    std::vector<u32> expected(8192);
    std::ranges::transform(row->items, expected.begin(), [](const auto& item) { return static_cast<u32>(item[0]); });

    CAPTURE(kernel);
    const std::vector<u32> words = bench.results_of(kernel, 1, 32, expected.size());
    std::string wrong;
    for (std::size_t index = 0; index < words.size() && wrong.size() < 600; ++index) {
        if (words[index] == expected[index]) continue;
        if (format != nullptr) {
            // The halves of a double lie 32 words apart.
            const auto number = [&](const std::vector<u32>& from) {
                return format->value(format->bits() == 64 ? u64{from[index | 32]} << 32 | from[index & ~32U]
                                                          : from[index]);
            };
            if (std::abs(number(words) - number(expected)) <= tolerance * std::max(std::abs(number(expected)), 1.0))
                continue;
        }
        wrong += fmt::format(" [{}][{}] is {:x}, not {:x};", index / 32, index % 32, words[index], expected[index]);
    }
    CAPTURE(wrong);
    CHECK(wrong.empty());
}

}  // namespace

TEST_CASE("the maths library and the intrinsics agree with an H100", "[isa]") {
    const Build build = GENERATE(Build::optimised, Build::as_written);
    CAPTURE(build);
    Bench bench = Bench::of_cuda(hardware_text("kernels/library.cu"), build);
    check_kernel(bench, "integer_intrinsics");
    check_kernel(bench, "half_intrinsics");
    // These are built on approximate instructions.
    check_kernel(bench, "single_functions", &single_format, 1e-5);
    check_kernel(bench, "double_functions", &double_format, 1e-14);
}

TEST_CASE("tensor-core instructions give an H100's layouts and bits", "[isa]") {
    const Build build = GENERATE(Build::optimised, Build::as_written);
    CAPTURE(build);
    Bench bench = Bench::of_cuda(hardware_text("kernels/matrix.cu"), build);
    for (const char* kernel : {"layouts_16x16", "layouts_32x8", "layouts_8x32", "float_sums", "float_sums_transposed",
                               "half_sums", "half_sums_transposed", "half_to_float_sums", "float_to_half_sums",
                               "tall_product", "wide_product", "bfloat_product", "warp_mma", "shared_matrices"})
        check_kernel(bench, kernel);
    CHECK_THAT(bench.faults(), Catch::Matchers::Equals(""));
}
