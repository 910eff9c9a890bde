#include "sim/replay/witness.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sim/report/text_report.hpp"
#include "tests/sim/race/kernels.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

Finding race_with_witness(const Recording& recording) {
    Report report = simulate(recording);
    find_witnesses(
        recording, {}, [](const Settings& /*settings*/, const std::string& element) { return element; }, report);
    return races_of(report).at(0);
}

}  // namespace

TEST_CASE("a witness is two schedules that leave an element different", "[race]") {
    struct Row {
        u32 blocks;
        u32 threads;
        std::string_view body;
        std::string element;
        std::string first_value;
        std::string second_value;
    };
    const Row row = GENERATE(values<Row>({
        {1, 32, "b[3]++;", "b[3]", "1", "32"},
        {1, 32, "b[5] = t;", "b[5]", "31", "0"},
        {2, 1, "b[0] = 10 + i;", "b[0]", "11", "10"},
        {1, 64, "if (t == 0) s[0] = 1; __syncthreads(); if (t == 40) s[0] = 2; if (t == 0) b[7] = s[0];", "b[7]", "1",
         "2"},
    }));
    CAPTURE(row.body);
    Recording recording = record_body(row.body, row.blocks, row.threads, {});
    const Witness witness = race_with_witness(recording).witness.value_or(Witness{});
    REQUIRE(witness.runs.size() == 2);
    CHECK(witness.element == row.element);
    CHECK(witness.runs[0].value == row.first_value);
    CHECK(witness.runs[1].value == row.second_value);
    for (const Witness::Run& run : witness.runs) {
        recording.settings.schedule = schedule_named(run.schedule);
        recording.settings.seed = run.seed;
        CHECK(watch_elements(recording, {}, {run.command}) ==
              std::vector{fmt::format("After launch 1 (k), {} = {}.", row.element, run.value)});
    }
}

TEST_CASE("a race that changes nothing has no witness, and says so", "[race]") {
    const Finding race = race_with_witness(record_body("s[0] = t; b[t] = 1;", 1, 32, {}));
    CHECK(race.witness == Witness{.schedules_tried = 16});
    CHECK_THAT(finding_text(race, {}, {}), ContainsSubstring("None was found"));
}

TEST_CASE("an element is watched by the name that its kernel has for it", "[race]") {
    const Recording recording = record_inline(
        "struct P { float x; short y[2]; }; __device__ int table[2][3]; __device__ int total;\n"
        "__global__ void k(P* p) { p[1].y[1] = -4; table[1][2] = 9; total = 6; }",
        "buffer = [{name = 'p', size = 2}]\nlaunch = [{kernel = 'k', grid = 1, block = 1, args = ['p']}]");
    const auto [element, told] = GENERATE(table<std::string, std::string>({
        {"p[1].y[1]", "p[1].y[1] = -4."},
        {"table[1][2]", "table[1][2] = 9."},
        {"total", "total = 6."},
        {"p[2].x", "No kernel"},
        {"p[1]", "No kernel"},
        {"p[", "No kernel"},
        {"q[0]", "No kernel"},
    }));
    CHECK_THAT(watch_elements(recording, {}, {element}).at(0), ContainsSubstring(told));
}
