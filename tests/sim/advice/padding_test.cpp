// A padding that a note names must work.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sim/device/simulation.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using Catch::Matchers::ContainsSubstring;

namespace {

Report run_padded(const std::string& body, int padding) {
    const char* headers = body.find("wmma") != std::string::npos ? "#include <mma.h>\nusing namespace nvcuda;\n" : "";
    return simulate(testing::record_inline(
        fmt::format("{}constexpr int PAD = {};\n__global__ void k(float* out) {{\nint t = threadIdx.x;\n{}\n}}",
                    headers, padding, body),
        R"(buffer = [{name = "out", size = 256, fill = 0}]
           launch = [{kernel = "k", grid = 1, block = 32, args = ["out"]}])"));
}

std::string advice_on_conflicts(const Report& report) {
    REQUIRE(report.findings.size() == 1);
    REQUIRE(report.findings[0].kind == FindingKind::bank_conflict);
    return report.findings[0].advice;
}

}  // namespace

TEST_CASE("the padding that is advised ends the conflicts, and breaks nothing") {
    const auto [body, advice, padding] = GENERATE(table<std::string, std::string, int>({
        {"__shared__ float tile[32][32 + PAD];\ntile[t][3] = t;", "one element longer, 33 in place of 32", 1},
        {"__shared__ char tile[32][128 + PAD];\ntile[t][3] = t;", "4 elements longer", 4},
        {"__shared__ float flat[32 * (32 + PAD)];\nflat[t * (32 + PAD)] = t;", "32 elements apart in flat", 1},
        {"__shared__ __align__(8) float tile[32][32 + PAD];\n"
         "asm volatile(\"st.v2.f32 [%0], {%1, %1};\" :: \"l\"(&tile[t][0]), \"f\"(1.0f));",
         "2 elements longer", 2},
        {R"(__shared__ __align__(32) half tile[16][64 + PAD];
            for (int e = t; e < 1024; e += 32) tile[e / 64][e % 64] = 1;
            __syncthreads();
            wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
            for (int k = 0; k < 64; k += 16) wmma::load_matrix_sync(a, &tile[0][k], 64 + PAD);)",
         "8 elements longer, 72 in place of 64, and pass that as the stride", 8},
    }));
    CAPTURE(body);
    CHECK_THAT(advice_on_conflicts(run_padded(body, 0)), ContainsSubstring(advice));
    const Report padded = run_padded(body, padding);
    CHECK(padded.findings.empty());
    CHECK(padded.launches[0].counts.shared_load.excess() + padded.launches[0].counts.shared_store.excess() == 0);
}

TEST_CASE("no padding is named where none helps or fits") {
    const std::string body = GENERATE("__shared__ float tile[2][1024];\ntile[1][32 * t] = t;",
                                      "__shared__ float tile[384][32];\ntile[t][0] = t;");
    CHECK_THAT(advice_on_conflicts(run_padded(body, 0)),
               ContainsSubstring("neighbouring words") && !ContainsSubstring("element"));
}
