// Counts follow the machine code, whatever shortcuts a launch takes.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "sim/device/simulation.hpp"
#include "sim/replay/replay.hpp"
#include "tests/support/support.hpp"

namespace warpchalk {
namespace {

Recording record_counted(std::string_view body, u32 blocks, const Settings& settings = {.build = Build::optimised}) {
    const std::string kernel = fmt::format(R"(
__global__ void k(const float* in, float* out, int n) {{
  __shared__ float s[512];
  const int t = threadIdx.x;
  float x = 0;
  for (int k = 0; k < 16; ++k) s[32 * k + t] = k;
  __syncthreads();
  {}
  out[blockIdx.x * 32 + t] = x;
}})",
                                           body);
    const std::string toml = fmt::format(R"(
buffer = [{{name = "in", size = 8192, fill = 1}}, {{name = "out", size = {}}}]
launch = [{{kernel = "k", grid = {}, block = 32, args = ["in", "out", 16]}}])",
                                         32 * blocks + 1024, blocks);
    return testing::record_inline(kernel, toml, settings);
}

constexpr std::string_view run_of_eight = "for (int k = 0; k < 8; ++k) x += s[t % 16 * 8 + k];";
// Half of the lanes make 16 trips, and half 8.
constexpr std::string_view uneven_trips = "for (int k = (n >> t / 16) - 1; k >= 0; --k) x += in[32 * k + t];";

TEST_CASE("accesses count as the assembler makes them") {
    struct Row {
        std::string_view body;
        Traffic Counts::* traffic;
        u64 requests;
        u64 transactions;
    };
    const Row row = GENERATE(values<Row>({
        {run_of_eight, &Counts::shared_load, 2, 16},
        {"for (int k = 0; k < 2; ++k) { float4 v = ((float4*)s)[t % 16 * 2 + k]; x += v.x + v.y + v.z + v.w; }",
         &Counts::shared_load, 2, 16},
        {"x = (s[4 * t + 3] * 2 + s[4 * t + 1]) * s[4 * t + 2] * s[4 * t];", &Counts::shared_load, 1, 4},
        {"x = s[2 * t] * s[2 * t + 1];", &Counts::shared_load, 1, 2},
        // Nothing is known of the alignment, or there is a gap.
        {"x = s[t] * s[t + 1];", &Counts::shared_load, 2, 2},
        {"x = s[4 * t] * s[4 * t + 2];", &Counts::shared_load, 2, 8},
        {"for (int k = 0; k < 4; ++k) x += ((volatile float*)s)[4 * t + k];", &Counts::shared_load, 4, 16},
        {"for (int k = 0; k < 4; ++k) s[4 * t + k] = in[k]; __syncthreads(); x = s[t];", &Counts::shared_store, 17, 20},
        // The compiler moves no load past __ldg, but the assembler does.
        {"x = in[t]; x += __ldg(in + 32 + t); x *= in[t];", &Counts::global_load, 2, 8},
        {"\n#pragma unroll 1\nfor (int k = 0; k < n; ++k) x = x * 3 + __ldg(in + t);", &Counts::global_load, 1, 4},
        {"for (int k = 0; k < n; ++k) x += in[32 * k + t];", &Counts::global_load, 16, 64},
        {uneven_trips, &Counts::global_load, 24, 48},
        {"for (int k = 32 * t; k < 32 * t + (n >> t / 16); ++k) x += in[k];", &Counts::global_load, 24, 384},
        {"for (int k = 0; k < n >> t / 16; ++k) x += in[n * 2 * t + k];", &Counts::global_load, 24, 384},
        // The assembler leaves this one as it is.
        {"for (int k = 0; k < n >> t / 16; ++k) x += in[32 * k + t];", &Counts::global_load, 16, 48},
    }));
    CAPTURE(row.body);
    const Traffic one = simulate(record_counted(row.body, 1)).launches.at(0).counts.*row.traffic;
    CHECK(one.requests == row.requests);
    CHECK(one.transactions == row.transactions);

    constexpr u32 blocks = 1500;
    const Recording many = record_counted(row.body, blocks);
    for (const u32 jobs : {1U, 4U}) {
        const Traffic all = simulate(many, {.jobs = jobs}).launches.at(0).counts.*row.traffic;
        CHECK(all.requests == blocks * row.requests);
        CHECK(all.transactions == blocks * row.transactions);
    }
}

TEST_CASE("loads that the assembler joins across trips count once") {
    // The compiler leaves two values of k in each trip, so that a row of `as` takes two trips for 16 bytes.
    const std::string kernel = R"(
__global__ void tiled(const float* a, float* c, int n) {
  __shared__ float as[64][16], bs[16][64];
  int tx = threadIdx.x, ty = threadIdx.y;
  float sum[4][4] = {};
  for (int base = 0; base < n; base += 16) {
    for (int i = 0; i < 4; ++i) {
      as[i * 16 + ty][tx] = a[(i * 16 + ty) * n + base + tx];
      bs[ty][i * 16 + tx] = a[(base + ty) * n + i * 16 + tx];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) sum[i][j] += as[ty * 4 + i][k] * bs[k][tx * 4 + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) c[(blockIdx.x * 64 + ty * 4 + i) * n + tx * 4 + j] = sum[i][j];
})";
    const u64 blocks = GENERATE(1, 100);
    const std::string toml = fmt::format(R"(
buffer = [{{name = "a", size = 4096, fill = 1}}, {{name = "c", size = {}}}]
launch = [{{kernel = "tiled", grid = {}, block = [16, 16], args = ["a", "c", 64]}}])",
                                         4096 * blocks, blocks);
    const Report report = simulate(testing::record_inline(kernel, toml, {.build = Build::optimised}));
    // An H100 takes 96 for each tile of a warp.
    CHECK(report.launches.at(0).counts.shared_load.transactions == blocks * 8 * 4 * 96);
}

TEST_CASE("a step still shows its own access") {
    Replay replay(std::make_shared<const Recording>(record_counted(run_of_eight, 1)));
    u32 loads = 0;
    replay.play({0, replay.end()}, [&](const Step& step, const WarpView&) {
        if (!step.access || step.access->request.kind != AccessKind::load) return true;
        ++loads;
        CHECK(step.access->request.width == 4);
        CHECK(step.access->cost.transactions == 4);
        return true;
    });
    CHECK(loads == 8);
}

TEST_CASE("refused lanes are in no request of a loop's later pieces") {
    const Report report = simulate(
        record_counted("for (int k = (n >> t / 16) - 1; k >= 0; --k) x += in[32 * k + t + t / 24 * 8192];", 1));
    CHECK(report.has_errors());
    CHECK(report.launches.at(0).counts.global_load.requests == 24);
    CHECK(report.launches.at(0).counts.global_load.transactions == 16 * 2 + 8 * 1);
}

TEST_CASE("without machine code for its warps, a run counts each access of the PTX") {
    const auto requests = [](const Recording& recording) {
        return simulate(recording).launches.at(0).counts.shared_load.requests;
    };
    CHECK(requests(record_counted(run_of_eight, 1, {.build = Build::as_written})) == 8);
    CHECK(requests(record_counted(run_of_eight, 1, {.machine = "chalkboard", .build = Build::optimised})) == 8 * 8);
    Recording earlier = record_counted(run_of_eight, 1);
    for (HostEvent& event : earlier.events)
        if (auto* load = std::get_if<host::LoadProgram>(&event.action)) load->modules[0].machine_code.listing.clear();
    CHECK(requests(earlier) == 8);
}

}  // namespace
}  // namespace warpchalk
