#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "sim/model/estimate_words.hpp"
#include "sim/report/contest.hpp"
#include "sim/report/json_report.hpp"
#include "sim/report/text_report.hpp"

using namespace warpchalk;
using Catch::Matchers::ContainsSubstring;

namespace {

KernelEstimate streaming_estimate(double seconds = 100e-6, double dram_bytes = 200e6) {
    return {.seconds = seconds,
            .bottleneck = Bottleneck::dram,
            .bottleneck_use = 0.8,
            .residency = {.registers = 64,
                          .spill_bytes = 8,
                          .blocks = 4,
                          .warps = 32,
                          .most_warps = 64,
                          .limiter = OccupancyLimiter::registers,
                          .waves = 3},
            .fp32 = {5e8, 5e13},
            .l1 = {.read_bytes = 400e6, .hit_rate = 0.25},
            .l2 = {.read_bytes = 300e6, .hit_rate = 0.5, .peak_bytes_per_second = 6e12},
            .dram = {.read_bytes = dram_bytes, .peak_bytes_per_second = 2.5e12},
            .lines = {{{"a.cu", 1}, 0.05 * seconds}, {{"a.cu", 2}, 0.95 * seconds}}};
}

Report timed_report(const std::vector<KernelEstimate>& estimates) {
    Report report{.sources = {{"a.cu", "a.cu", "int i = threadIdx.x;\n  y[i] = 2 * x[i];\n"}}};
    for (const KernelEstimate& estimate : estimates)
        report.launches.push_back(
            {.kernel = "scale", .finished = true, .estimate = {std::make_shared<const KernelEstimate>(estimate)}});
    return report;
}

}  // namespace

TEST_CASE("quantities have three digits and a unit") {
    CHECK(time_text(850e-9) == "850 ns");
    CHECK(time_text(4.206e-6) == "4.21 µs");
    CHECK(time_text(999.7e-6) == "1.00 ms");
    CHECK(time_text(4321) == "4,320 s");
    CHECK(volume_text(1) == "1 byte");
    CHECK(volume_text(4194304) == "4.19 MB");
    CHECK(bandwidth_text(1.869e12) == "1,870 GB/s");
    CHECK(percent_text(0.001) == "under 1%");
}

TEST_CASE("a kernel's launches are folded into one estimate") {
    const std::string text = kernel_tables(timed_report(std::vector(20, streaming_estimate())));
    CHECK_THAT(text,
               ContainsSubstring("  Estimated time on an H100: 2.00 ms in all, 100 µs a launch.\n"
                                 "  It is limited by the bandwidth of DRAM, which is busy 80% of the time.\n"
                                 "    bandwidth   DRAM 2,000 GB/s (80% of the peak); L2 3,000 GB/s (50% of the peak)\n"
                                 "    caches      25% of reads hit in L1, and 50% of the rest in L2\n"
                                 "    arithmetic  float 5.00 TFLOP/s (10% of the peak)\n"
                                 "    registers   64 a thread, 8 bytes spilled\n"
                                 "    occupancy   50%: an SM holds 32 of 64 warps, limited by registers\n"
                                 "    time        95% in line 2:  y[i] = 2 * x[i];\n  It touched"));
}

TEST_CASE("the launches that take the time name the limit") {
    std::vector<KernelEstimate> estimates(5, {.seconds = 1e-6, .bottleneck = Bottleneck::launch});
    estimates.push_back(streaming_estimate());
    CHECK_THAT(kernel_tables(timed_report(estimates)),
               ContainsSubstring("105 µs in all, 1.00 µs to 100 µs a launch") && ContainsSubstring("of DRAM"));
}

TEST_CASE("a launch with no estimate says why, and leaves its kernel no partial sum") {
    const Report report = timed_report({streaming_estimate(), {.lacks = "It has no machine code."}});
    CHECK_THAT(kernel_tables(report), ContainsSubstring("No time is estimated for scale. It has no machine code.") &&
                                          !ContainsSubstring("Estimated time"));
    const auto launches = nlohmann::json::parse(json_report(report))["launches"];
    CHECK(launches[0]["estimate"]["seconds"] == 100e-6);
    CHECK(launches[0]["estimate"]["limit"] == "dram");
    CHECK(launches[0]["estimate"]["occupancy"] == 0.5);
    CHECK(launches[0]["estimate"]["l2"]["hit_rate"] == 0.5);
    CHECK(launches[1]["estimate"].is_null());
    CHECK(launches[1]["no_estimate"] == "It has no machine code.");
}

TEST_CASE("of two runs, the faster is named with what changed") {
    const Report slow = timed_report({streaming_estimate(4e-3, 800e6)});
    const Report fast = timed_report({streaming_estimate(1e-3)});
    const Contest contest = hold_contest({"a.cu", slow}, {"b.cu", fast});
    CHECK_THAT(contest.verdict, Catch::Matchers::StartsWith("b.cu is faster") &&
                                    ContainsSubstring("DRAM traffic from 800 MB to 200 MB"));
    const auto json = nlohmann::json::parse(json_report(slow, fast, contest));
    CHECK(json["comparison"]["faster"] == 1);
    CHECK(std::abs(json["comparison"]["speedup"].get<double>() - 4) < 0.05);
    CHECK(json["comparison"]["changes"].size() == 1);
    CHECK(json["beside"]["launches"][0]["estimate"]["seconds"] == 1e-3);
    CHECK(hold_contest({"b.cu", fast}, {"a.cu", slow}).faster == 0);
    CHECK_FALSE(hold_contest({"a.cu", slow}, {"a.cu", slow}).faster);
}

TEST_CASE("launches cost time, so that fusing two small kernels wins") {
    const Report apart = timed_report(std::vector(2, streaming_estimate(1e-6)));
    CHECK(hold_contest({"apart", apart}, {"fused", timed_report({streaming_estimate(2e-6)})}).faster == 1);
}

TEST_CASE("a run that is wrong, or has no estimate, wins nothing") {
    const Report slow = timed_report({streaming_estimate(4e-3)});
    Report wrong = timed_report({streaming_estimate()});
    wrong.findings.emplace_back();
    for (const Report& other : {wrong, timed_report({}), timed_report({{.lacks = "No."}})}) {
        const Contest contest = hold_contest({"a.cu", slow}, {"b.cu", other});
        CHECK_FALSE(contest.is_decided);
        CHECK_THAT(contest_text(contest), ContainsSubstring("not compared: b.cu"));
    }
}
