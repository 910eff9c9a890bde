// Every value here is found by running a shipped lesson.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <set>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/preview.hpp"
#include "sim/device/simulation.hpp"
#include "sim/model/machine.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using Catch::Matchers::ContainsSubstring;

namespace {

Scenario shipped(std::string_view name) {
    return load_scenario(find_lesson(name).value().folder);
}

bool has_only_notes(const Report& report) {
    return report.unsupported.empty() &&
           std::ranges::all_of(report.findings, [](const Finding& found) { return found.severity == Severity::note; });
}

// Counted from the addresses alone.
u64 sectors_by_hand(const Machine& machine, u64 threads, u64 stride, u64 offset) {
    std::set<std::pair<u64, u64>> warp_and_sector;
    for (u64 i = 0; i < threads; ++i)
        warp_and_sector.emplace(i / machine.warp_size, (i * stride + offset) * sizeof(float) / machine.sector_bytes);
    return warp_and_sector.size();
}

}  // namespace

TEST_CASE("the course opens with one operation") {
    CHECK(lessons().front().name == "one-operation");
    CHECK(std::ranges::count(shipped("one-operation").pages, false, &Page::is_check) == 5);
    CHECK_FALSE(find_lesson("../lessons/threads"));
}

TEST_CASE("lessons open with their launches") {
    const auto [lesson, machine, line] = GENERATE(table<std::string, std::string, std::string>({
        {"one-operation", "chalkboard", "scale<<<2, 4>>>(x, y, 2, 5);"},
        {"threads", "chalkboard", "scale<<<3, 8>>>(x, y, 18);"},
        {"coalescing", "h100", "gather<<<4, 64>>>(in, out, 2, 0);"},
        {"bank-conflicts", "h100", "spread<<<1, 32>>>(out, 4);"},
        {"host-and-device", "chalkboard", "saxpy<<<3, 8>>>(n, 2, d_x, d_y);"},
    }));
    const Scenario scenario = shipped(lesson);
    CHECK(scenario.setup.settings.machine == machine);
    CHECK(launch_lines(scenario, {}) == std::vector{line});
}

TEST_CASE("without the bounds check exactly the spare threads overrun") {
    const auto [lesson, spare] =
        GENERATE(table<std::string, Range>({{"one-operation", {5, 7}}, {"threads", {18, 23}}}));
    CHECK(simulate(testing::record_lesson(lesson)).findings.empty());

    const Report report = simulate(testing::record_lesson(lesson, {"bounds_check=false"}));
    REQUIRE(report.has_errors());
    for (const Finding& finding : report.findings) {
        CHECK(finding.kind == FindingKind::out_of_bounds);
        CHECK(finding.threads == std::vector{spare});
        CHECK(finding.where.file == "kernel.cu");
        CHECK_THAT(std::string(report.sources.front().line(finding.where.line)), ContainsSubstring("y[i] = x[i]"));
    }
}

TEST_CASE("coalescing counts the right sectors at every stride and offset") {
    Scenario scenario = shipped("coalescing");
    scenario.buffers.front().fill.expression = parse_expression("0", {});  // Only the addresses matter.
    const Machine& machine = machine_named(GENERATE("h100", "chalkboard"));
    for (s64 stride = 0; stride <= 64; ++stride) {
        for (s64 offset = 0; offset <= 31; ++offset) {
            const Report report = simulate(
                record(scenario, {{"stride", stride}, {"offset", offset}}, {.machine = std::string(machine.name)}));
            CAPTURE(machine.name, stride, offset);
            REQUIRE(has_only_notes(report));
            REQUIRE(report.launches.at(0).counts.global_load.transactions ==
                    sectors_by_hand(machine, 256, stride, offset));
        }
    }
}

TEST_CASE("bank-conflicts is clean along its slider") {
    const Interval range = knob_named(shipped("bank-conflicts").knobs, "stride").range;
    for (int stride = static_cast<int>(range.least); stride <= static_cast<int>(range.most); ++stride) {
        CAPTURE(stride);
        const Recording recording = testing::record_lesson("bank-conflicts", {"stride=" + std::to_string(stride)});
        CHECK(has_only_notes(simulate(recording)));
        CHECK(testing::final_values<float>(recording, "out").back() == static_cast<float>(31 * stride));
    }
}

TEST_CASE("tensor-add equals the host's loop at a size that 256 does not divide") {
    const Recording recording = testing::record_lesson("tensor-add", {"rows=7", "cols=111"});
    const auto values = [&](std::string_view buffer) { return testing::final_values<float>(recording, buffer); };
    std::vector<float> sums = values("a");
    std::ranges::transform(sums, values("b"), sums.begin(), std::plus{});
    REQUIRE(sums.size() == 777);
    CHECK(values("c") == sums);
    CHECK(values("grad_c").back() != 0);
    CHECK(values("grad_a") == values("grad_c"));
    CHECK(values("grad_b") == values("grad_c"));
}

TEST_CASE("tiled-matmul equals the host's loops with and without tiles") {
    const Recording recording =
        testing::record_lesson("tiled-matmul", {GENERATE("version=plain", "T=2", "T=4", "T=8")});
    const auto a = testing::final_values<float>(recording, "A");
    const auto b = testing::final_values<float>(recording, "B");
    std::vector<float> product(64);
    for (std::size_t cell = 0; cell < 64; ++cell) {
        for (std::size_t k = 0; k < 8; ++k) product[cell] += a[cell / 8 * 8 + k] * b[k * 8 + cell % 8];
    }
    CHECK(testing::final_values<float>(recording, "C") == product);
}

TEST_CASE("every version of transpose transposes") {
    const std::string version = GENERATE("direct", "tile", "padded");
    const auto out = testing::final_values<float>(
        testing::record_lesson("transpose", {"version=" + version, "T=4", "blocks=2"}), "out");
    for (std::size_t row = 0; row < 8; ++row) {
        for (std::size_t col = 0; col < 8; ++col) CHECK(out.at(row * 8 + col) == static_cast<float>(col * 8 + row));
    }
}

TEST_CASE("schedules change a racy sum, and nothing else") {
    const auto results = [](std::string_view lesson, const std::vector<std::string>& knobs, std::string_view buffer) {
        std::set<std::vector<int>> seen;
        Recording recording = testing::record_lesson(lesson, knobs);
        for (const Schedule schedule :
             {Schedule::in_order, Schedule::round_robin, Schedule::reversed, Schedule::shuffled}) {
            for (const u64 seed : {1, 2, 3}) {
                recording.settings.schedule = schedule;
                recording.settings.seed = seed;
                seen.insert(testing::final_values<int>(recording, buffer));
            }
        }
        return seen;
    };
    CHECK(results("races", {"atomic=off", "blocks=4", "threads=2"}, "sum").size() > 2);
    CHECK(results("races", {"blocks=4", "threads=2"}, "sum") == std::set{std::vector{38}});
    CHECK(results("blocks-and-sms", {}, "y").size() == 1);
}

TEST_CASE("child grids have their parent") {
    const Report report = simulate(testing::record_lesson("dynamic-parallelism"));
    std::vector<u32> sizes;
    for (const LaunchReport& launch : report.launches) {
        if (launch.parent == 0U) sizes.push_back(launch.block.x);
    }
    CHECK(sizes == std::vector<u32>{2, 7, 4});
}
