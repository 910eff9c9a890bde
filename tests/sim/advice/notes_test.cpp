// The notes that only the timing model can give, each with a guilty and an innocent kernel.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sim/device/simulation.hpp"
#include "sim/model/exit_status.hpp"
#include "sim/report/text_report.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;

namespace {

constexpr const char* noted_kernels = R"(
constexpr int n = 1 << 20;
#define EACH(i) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
__global__ void scale(float* x, float* total) { EACH(i) x[i] *= 2; }
__global__ void sum(float* x, float* total) {
    EACH(i) atomicAdd(total, x[i]);
}
__global__ void add_each(float* x, float* total) { EACH(i) atomicAdd(&x[i], 1); }
__global__ void decay(float* x, float* total) {
    EACH(i) {
        float v = x[i];
        for (int k = 0; k < 32; ++k) v = v * 0.99 + 0.25;
        x[i] = v;
    }
}
__global__ void decay_doubles(double* x, float* total) {
    EACH(i) {
        double v = x[i / 2] + total[0];
        for (int k = 0; k < 32; ++k) v = v * 0.99 + 0.25;
        if (v < 0) x[i / 2] = v;
    }
}
template <int floats>
__global__ void staged(float* x, float* total) {
    __shared__ float stage[floats];
    EACH(i) {
        ((volatile float*)stage)[threadIdx.x] = x[i];
        x[i] = 2 * ((volatile float*)stage)[threadIdx.x];
    }
}
template <int blocks>
__global__ void __launch_bounds__(256, blocks) mix(float* x, float* total) {
    float v[48];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int j = 0; j < 48; ++j) v[j] = x[i] + j;
#pragma unroll 1
    for (int round = 0; round < 16; ++round)
        for (int j = 0; j < 48; ++j) v[j] += v[(j + 17) % 48] * v[(j + 29) % 48];
    for (int j = 1; j < 48; ++j) v[0] += v[j];
    x[i] = v[0];
}
)";

// Every launch is listed and only one is made, so that the source is compiled once.
const std::vector<std::array<std::string, 3>> noted_launches{
    {"scale", "2", "256"},           {"scale", "4096", "256"},       {"sum", "4096", "256"},
    {"add_each", "4096", "256"},     {"decay", "4096", "256"},       {"decay_doubles", "4096", "256"},
    {"staged<12000>", "2048", "32"}, {"staged<256>", "2048", "256"}, {"mix<8>", "1056", "256"},
    {"mix<2>", "1056", "256"}};

Report run_launch(int chosen) {
    std::string toml = R"(knob = [{name = "chosen", default = 0, range = [0, 99]}]
        buffer = [{name = "x", type = "float", size = 1048576, fill = 0}, {name = "total", size = 1, fill = 0},
                  {name = "doubles", size = 524288, fill = 0}]
        )";
    for (int number = 0; const auto& [kernel, grid, block] : noted_launches)
        toml += fmt::format(
            "[[launch]]\nkernel = '{}'\ngrid = {}\nblock = {}\nargs = ['{}', 'total']\nwhen = 'chosen == {}'\n", kernel,
            grid, block, kernel == "decay_doubles" ? "doubles" : "x", number++);
    return simulate(testing::record_inline(noted_kernels, toml, {.build = Build::optimised, .checks = Checks::bounds},
                                           {fmt::format("chosen={}", chosen)}));
}

}  // namespace

TEST_CASE("a note that saves time names its cause and its cure, and spares the like kernel that is innocent") {
    const auto [kind, guilty, innocent, words] = GENERATE(table<FindingKind, int, int, std::vector<std::string>>({
        {FindingKind::few_blocks, 0, 1, {"scale is launched with 2 blocks", "130 of the GPU's 132 SMs"}},
        {FindingKind::crowded_atomics, 2, 3, {"every one goes to total[0]", "within each block"}},
        {FindingKind::needless_double, 4, 5, {"`0.99` and `0.25` are doubles", "`0.99f` and `0.25f`"}},
        {FindingKind::low_occupancy, 6, 7, {"4 warps", "48,000 bytes", "Make stage smaller"}},
        {FindingKind::spills, 8, 9, {"32 registers", "__launch_bounds__"}},
    }));
    const Report report = run_launch(guilty);
    INFO(text_report(report));
    CHECK(exit_status(report) == exit_clean);
    REQUIRE(!report.findings.empty());
    const Finding& note = report.findings.front();
    CHECK(name_of(note.kind) == name_of(kind));
    CHECK(note.where.known());
    CHECK(note.seconds_saved > 0);
    for (const std::string& part : words)
        CHECK_THAT(note.message + note.advice, Catch::Matchers::ContainsSubstring(part));

    const Report clean = run_launch(innocent);
    INFO(text_report(clean));
    CHECK(std::ranges::count(clean.findings, kind, &Finding::kind) == 0);
}
