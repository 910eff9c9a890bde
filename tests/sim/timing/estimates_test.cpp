// Estimates of compiled kernels: against an H100, and the same however the launch is run.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sim/device/simulation.hpp"
#include "sim/format/report_bytes.hpp"
#include "sim/model/estimate.hpp"
#include "tests/support/support.hpp"

namespace warpchalk {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;

// The body starts on line 3. `x` and `y` have `size` elements each.
struct Trip {
    std::string body;
    u32 grid = 1;
    u32 block = 256;
    u32 size = 1 << 20;
    std::vector<int> arguments{0};  // `n`, for each launch.
    std::string_view attribute;
};

Recording recording_of(const Trip& trip, Settings settings = {.build = Build::optimised}) {
    std::string launches;
    for (const int n : trip.arguments)
        launches +=
            fmt::format(R"({{kernel = "k", grid = {}, block = {}, args = ["x", "y", {}]}},)", trip.grid, trip.block, n);
    settings.checks = Checks::bounds;
    return testing::record_inline(
        fmt::format("__global__ void {} k(float* x, float* y, int n) {{\n"
                    "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n{}\n}}\n",
                    trip.attribute, trip.body),
        fmt::format("buffer = [{{name = \"x\", size = {0}, fill = 1}}, {{name = \"y\", size = {0}, fill = 0}}]\n"
                    "launch = [{1}]",
                    trip.size, launches),
        settings);
}

std::vector<KernelEstimate> estimates_of(const Recording& recording, const RunControl& control = {}) {
    std::vector<KernelEstimate> estimates;
    for (const LaunchReport& launch : simulate(recording, control).launches) estimates.push_back(*launch.estimate);
    return estimates;
}

KernelEstimate estimate_of_trip(const Trip& trip) {
    return estimates_of(recording_of(trip)).back();
}

double saved_share(const KernelEstimate& estimate, Cure cure, u32 line = 0) {
    for (const Saving& saving : estimate.savings)
        if (saving.cure == cure && saving.where.line == line) return saving.seconds / estimate.seconds;
    return 0;
}

const std::string chain = "float v = x[i];\nfor (int k = 0; k < n; ++k) v = v * 0.5f + 1.0f;\nx[i] = v;";

TEST_CASE("an estimate is within a tenth of an H100's time") {
    struct Row {
        Trip trip;
        double microseconds;  // Between two events.
        Bottleneck bottleneck;
    };
    constexpr double around_an_empty_kernel = 3;
    const Row row = GENERATE(values<Row>({
        {{"float v = x[i]; for (int k = 0; k < 64; ++k) v = __sinf(v) + 1; x[i] = v;", 4096},
         20.93,
         Bottleneck::special},
        {{"atomicAdd(y, x[i]);", 2048}, 922.82, Bottleneck::atomics},
        {{.body = chain, .block = 32, .arguments = {100000}}, 238.05, Bottleneck::too_few_blocks},
    }));
    CAPTURE(row.trip.body);
    const KernelEstimate estimate = estimate_of_trip(row.trip);
    CHECK_THAT(estimate.seconds * 1e6 + around_an_empty_kernel, WithinRel(row.microseconds, 0.1));
    CHECK(estimate.bottleneck == row.bottleneck);
}

TEST_CASE("an estimate counts operations and bytes, and its lines add up") {
    constexpr double elements = 1 << 20;
    const KernelEstimate estimate = estimate_of_trip({"y[i] = 3 * x[i] + y[i];", 4096});
    CHECK_THAT(estimate.fp32.count, WithinRel(2 * elements, 1e-9));
    CHECK_THAT(estimate.asked_bytes, WithinRel(12 * elements, 1e-9));
    CHECK_THAT(estimate.l2.read_bytes, WithinRel(8 * elements, 1e-9));
    CHECK_THAT(estimate.l2.written_bytes, WithinRel(4 * elements, 1e-9));
    CHECK(estimate.l1.hit_rate == 0);
    CHECK(estimate.residency.warps == 64);
    CHECK_THAT(estimate.residency.waves, WithinRel(4096.0 / 8 / 132, 1e-9));
    CHECK(estimate.savings.empty());
    double seconds = 0;
    for (const LineTime& line : estimate.lines) seconds += line.seconds;
    CHECK_THAT(seconds, WithinRel(estimate.seconds, 1e-9));
}

TEST_CASE("a block that is too long to sample whole still moves its first and last bytes, once") {
    const KernelEstimate estimate = estimate_of_trip({.body = chain, .grid = 2, .arguments = {40'000}});
    for (const LevelTraffic& level : {estimate.l1, estimate.l2}) {
        CHECK(level.read_bytes == 2 * 256 * 4);
        CHECK(level.written_bytes == 2 * 256 * 4);
    }
    CHECK(estimate.asked_bytes >= 2 * 256 * 8);
    CHECK(estimate.asked_bytes < 2 * 256 * 9);
}

TEST_CASE("the time that atomics queue goes to their line, and not to those that they hold up") {
    const KernelEstimate estimate =
        estimate_of_trip({.body = "int key = (i * 7 + int(x[i])) % 256;\natomicAdd((int*)y + key, 1);", .grid = 4096});
    REQUIRE(estimate.bottleneck == Bottleneck::atomics);
    const LineTime longest = std::ranges::max(estimate.lines, {}, &LineTime::seconds);
    CHECK(longest.where.line == 4);
    CHECK(longest.seconds > 0.9 * estimate.seconds);
}

TEST_CASE("L2 keeps what fits from one launch to the next") {
    // Each launch reads 16 MB, from the place that `n` gives.
    constexpr int part = 1 << 22;
    const std::vector<KernelEstimate> estimates = estimates_of(recording_of({
        .body = "float4 v = ((float4*)(x + n))[i]; if (v.x + v.y + v.z + v.w < 0) y[0] = 1;",
        .grid = 4096,
        .size = 3 * part,
        .arguments = {0, 0, part, 2 * part, 0},
    }));
    CHECK_THAT(estimates[0].dram.read_bytes, WithinRel(4.0 * part, 0.01));
    CHECK(estimates[1].dram.read_bytes == 0);
    CHECK(estimates[1].l2.hit_rate == 1);
    CHECK(estimates[1].seconds < estimates[0].seconds);
    CHECK_THAT(estimates[4].dram.read_bytes, WithinRel(4.0 * part, 0.01));
}

TEST_CASE("a saving is about what the mended kernel gains") {
    struct Row {
        Cure cure;
        u32 line;
        Trip ailing;
        std::string mended;
    };
    const std::string tile =
        "__shared__ float s[1056]; s[threadIdx.x] = x[i]; __syncthreads(); float v = 0;\n"
        "for (int k = 0; k < 32; ++k) v += s[threadIdx.x % 32 * {} + k * n];\ny[i] = v;";
    const std::string sides =
        "float v = x[i];\nif (i / {} % 2) {{ for (int k = 0; k < 256; ++k) v = v * 0.5f + 1; }} else {{\n"
        "for (int k = 0; k < 256; ++k) v = v * 0.25f - 3; }}\ny[i] = v;";
    const std::string steps = "float v = x[i];\nfor (int k = 0; k < 64; ++k) v = v * 0.3{0} + 0.1{0};\ny[i] = v;";
    const auto with = [](const std::string& text, auto value) { return fmt::format(fmt::runtime(text), value); };
    const Row row = GENERATE_COPY(values<Row>({
        {Cure::coalesce, 3, {"y[i % 1024 * 1024 + i / 1024] = x[i];", 4096}, "y[i] = x[i];"},
        {Cure::unconflict, 4, {with(tile, 32), 1056, 256, 1 << 20, {1}}, with(tile, 33)},
        {Cure::converge, 4, {with(sides, 1), 1056}, with(sides, 32)},
        {Cure::spread_atomics, 3, {"atomicAdd(y, x[i]);", 1056}, "atomicAdd(y + i, x[i]);"},
        {Cure::use_float, 4, {with(steps, ""), 1056}, with(steps, "f")},
    }));
    CAPTURE(row.ailing.body);
    Trip mended = row.ailing;
    mended.body = row.mended;
    const KernelEstimate before = estimate_of_trip(row.ailing);
    const KernelEstimate after = estimate_of_trip(mended);
    CHECK(after.seconds < 0.7 * before.seconds);
    CHECK_THAT(saved_share(before, row.cure, row.line), WithinRel(1 - after.seconds / before.seconds, 0.25));
    CHECK(saved_share(after, row.cure, row.line) < 0.05);
}

TEST_CASE("a kernel's shape has savings of its own") {
    const std::string strided = "for (; i < 1 << 20; i += gridDim.x * blockDim.x) y[i] = x[i];";
    CHECK(saved_share(estimate_of_trip({strided, 4}), Cure::fill_machine) > 0.9);
    CHECK(saved_share(estimate_of_trip({strided, 1056}), Cure::fill_machine) == 0);

    const KernelEstimate crowded = estimate_of_trip(
        {"__shared__ float s[12000]; s[threadIdx.x] = x[i]; __syncthreads(); y[i] = s[n];", 8192, 128});
    CHECK(crowded.residency.limiter == OccupancyLimiter::shared);
    CHECK(crowded.residency.warps == 16);
    CHECK(saved_share(crowded, Cure::full_occupancy) > 0.1);

    const KernelEstimate spilling = estimate_of_trip({
        .body = "float v[48]; for (int k = 0; k < 48; ++k) v[k] = x[i + k];\n"
                "for (int r = 0; r < n; ++r) for (int k = 0; k < 48; ++k) v[k] = v[k] * v[(k + 7) % 48] + 1;\n"
                "for (int k = 0; k < 48; ++k) y[i] += v[k];",
        .grid = 264,
        .arguments = {16},
        .attribute = "__launch_bounds__(256, 8)",
    });
    CHECK(spilling.residency.spill_bytes > 0);
    CHECK(saved_share(spilling, Cure::no_spills) > 0.3);
}

TEST_CASE("one long row holds up the whole launch") {
    const auto with_row_of = [](int length) {
        return estimate_of_trip({.body = "float v = x[i];\nint trips = i == 70001 ? n : blockIdx.x % 7 * 8;\n"
                                         "for (int k = 0; k < trips; ++k) v = v * 0.5f + 1.0f;\nx[i] = v;",
                                 .grid = 1024,
                                 .arguments = {length}});
    };
    constexpr double cycles_of_a_trip = 4;
    CHECK(with_row_of(20).cycles < 10'000);
    CHECK_THAT(with_row_of(50'000).cycles, WithinRel(50'000 * cycles_of_a_trip, 0.15));
}

TEST_CASE("an estimate is the same under any schedule, on any number of cores, and after being sent") {
    Recording recording =
        recording_of({"float v = x[i]; for (int k = 0; k < i * i % 37; ++k) v = v * v + 1; y[i] = v;", 300, 64});
    const std::vector<KernelEstimate> usual = estimates_of(recording);
    REQUIRE(usual[0].seconds > 0);
    CHECK(estimates_of(recording, {.jobs = 4}) == usual);
    const Report report = simulate(recording, {});
    CHECK(decode_report(encode_report(report)) == report);
    recording.settings.schedule = GENERATE(Schedule::round_robin, Schedule::shuffled, Schedule::reversed);
    CHECK(estimates_of(recording) == usual);
}

TEST_CASE("launches that repeat share an estimate, and one that differs gets its own") {
    std::vector<int> trips(300, 100);
    trips.push_back(5000);
    const Report report = simulate(recording_of({chain, 1, 32, 32, trips}), {});
    CHECK(report.launches[299].estimate.get() == report.launches[1].estimate.get());
    CHECK(report.launches[300].estimate->seconds == estimate_of_trip({chain, 1, 32, 32, {5000}}).seconds);
}

TEST_CASE("sampling leaves memory as it was") {
    const Recording recording = recording_of({"atomicAdd(y, x[i]); x[i] += 1;", 8, 32, 256});
    CHECK(testing::final_values<float>(recording, "y")[0] == 256);
    CHECK(testing::final_values<float>(recording, "x") == std::vector<float>(256, 2));
}

TEST_CASE("a launch that has no estimate says why") {
    const Trip trip{"y[i] = x[i];", 1, 32, 32};
    CHECK_THAT(estimates_of(recording_of(trip, {}))[0].lacks, ContainsSubstring("as written"));
    CHECK_THAT(estimates_of(recording_of(trip, {.machine = "wave64", .build = Build::optimised}))[0].lacks,
               ContainsSubstring("warps of 64"));

    Recording recording = recording_of(trip);
    CHECK_THAT(estimates_of(recording, {.instruction_limit = 3})[0].lacks, ContainsSubstring("did not finish"));
    for (HostEvent& event : recording.events)
        if (auto* load = std::get_if<host::LoadProgram>(&event.action)) load->modules[0].machine_code = {};
    CHECK_THAT(estimates_of(recording)[0].lacks, ContainsSubstring("machine code"));
}

}  // namespace
}  // namespace warpchalk
