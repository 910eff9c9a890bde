// The values that the lessons of "Making it fast" teach, each found by running its lesson.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/course/predictions.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/launch/timed_cache.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;

namespace {

struct SpeedRow {
    std::string lesson;
    std::vector<std::string> set;
    std::string measure;
    f64 expected = 0;
    f64 share_off = 0;
    std::string timed;  // In place of the lesson's own.
};

// The H100's times include the launch, which costs some 5 us.
constexpr const char* launch_and_kernel = "estimate().microseconds + 5";
constexpr const char* intensity_asked = "estimate().operations / estimate().asked_bytes";
constexpr const char* warps_resident = "launch().resident * threads / 32";

}  // namespace

// clang-format off
TEST_CASE("the lessons on speed give their values", "[curriculum][speed lessons]") {
    const SpeedRow row = GENERATE(values<SpeedRow>({
        {"measuring", {"timer=clock"}, "estimate().printed", 4, 0.5, "n=4000000"},
        {"measuring", {"timer=clock"}, "estimate().printed", 4, 0.5},
        {"measuring", {"timer=clock"}, "output().last", 4, 0.5},
        {"roofline", {}, intensity_asked, 1.0 / 6, 1e-6},
        {"roofline", {"kernel=matmul"}, intensity_asked, 0.25, 0.01},
        {"roofline", {"kernel=tiled", "T=16"}, intensity_asked, 4, 0.04},
        {"roofline", {"kernel=tiled", "T=32"}, intensity_asked, 8, 0.04},
        {"occupancy", {"registers=32"}, warps_resident, 64},
        {"occupancy", {"registers=64"}, warps_resident, 32},
        {"occupancy", {"registers=128"}, warps_resident, 16},
        {"occupancy", {"registers=32", "threads=32"}, warps_resident, 32},
        {"latency-hiding", {"whole_gpu=on", "resident=64"}, launch_and_kernel, 59, 0.25, "n=16777216"},
        {"latency-hiding", {"whole_gpu=on", "resident=16"}, launch_and_kernel, 164, 0.25, "n=16777216"},
        {"latency-hiding", {"whole_gpu=on", "resident=16"}, "estimate().warps", 16, 0, "n=16777216"},
        {"latency-hiding", {"whole_gpu=on", "resident=8"}, launch_and_kernel, 285, 0.25, "n=16777216"},
        {"latency-hiding", {"whole_gpu=on", "resident=8", "loads=8"}, launch_and_kernel, 64, 0.25, "n=16777216"},
        {"caches", {"size=16 KiB"}, launch_and_kernel, 24, 0.25},
        {"caches", {"size=8 MiB"}, launch_and_kernel, 69, 0.25},
        {"caches", {"size=256 MiB"}, launch_and_kernel, 264, 0.25},
        {"caches", {"size=16 KiB"}, "load(table).sectors", 32},
        {"caches", {"size=256 MiB"}, "load(table).sectors", 32},
        {"coarsening", {"R=1"}, launch_and_kernel, 121, 0.25},
        {"coarsening", {"R=2"}, launch_and_kernel, 71, 0.25},
        {"coarsening", {"R=4"}, launch_and_kernel, 68, 0.25},
        {"coarsening", {"R=8"}, launch_and_kernel, 141, 0.25},
        {"streams", {"job=upload", "pinned=off"}, "estimate().printed", 4482, 0.25},
        {"streams", {"job=upload"}, "estimate().printed", 650, 0.25},
        {"streams", {"job=1 stream"}, "estimate().printed", 1417, 0.25},
        {"streams", {"job=4 streams"}, "estimate().printed", 1108, 0.25},
        {"streams", {"job=event"}, "findings().count", 0},
        {"streams", {"job=no event"}, "findings('race').count > 0", 1},
    }));
    // clang-format on
    const Scenario scenario = load_scenario(find_lesson(row.lesson).value().folder);
    Prediction question{.setup = scenario.setup, .measure = parse_expression(row.measure, {})};
    question.setup.knobs = completed(scenario.knobs, knob_values(scenario.knobs, row.set));
    question.setup.settings.machine = "h100";
    if (!row.timed.empty()) question.setup.show["timed"] = row.timed;
    const f64 found = work_out(scenario, question, record, {}, cached_timed_run).values.at(0);
    CAPTURE(row.lesson, row.set, row.measure, found);
    CHECK(std::abs(found - row.expected) <= row.share_off * row.expected);
}

TEST_CASE("coarsening equals the host's loops at every R", "[speed lessons]") {
    constexpr std::size_t side = 16;
    const Recording recording = testing::record_lesson("coarsening", {GENERATE("R=1", "R=2", "R=4", "R=8"), "n=16"});
    const auto a = testing::final_values<float>(recording, "A");
    const auto b = testing::final_values<float>(recording, "B");
    std::vector<float> product(side * side);
    for (std::size_t cell = 0; cell < product.size(); ++cell)
        for (std::size_t k = 0; k < side; ++k) product[cell] += a[cell / side * side + k] * b[k * side + cell % side];
    CHECK(testing::final_values<float>(recording, "C") == product);
}
