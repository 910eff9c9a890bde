// Questions whose answers are estimates.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "scenarios/course/predictions.hpp"
#include "scenarios/scenario/estimate_measures.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "sim/model/estimate.hpp"

using namespace warpchalk;

TEST_CASE("a prediction about a run as written is answered by the optimised build's estimate") {
    const Scenario scenario = parse_scenario(R"toml(
buffer = [{name = "x", size = 4096, fill = 1}]
launch = [{kernel = "k", grid = 128, block = 32, args = ["x"]}, {kernel = "k", grid = 16, block = 256, args = ["x"]}]
check = [{question = "a", number = "estimate().operations"}, {question = "b", number = "estimate().occupancy"},
         {question = "c", number = "estimate(1).occupancy"}])toml",
                                             "__global__ void k(float* x) {\n"
                                             "float& v = x[blockIdx.x * blockDim.x + threadIdx.x]; v = 3 * v + 1; }");
    const auto answer = [&](std::size_t page) {
        return work_out(scenario, *scenario.pages.at(page).prediction, record);
    };
    CHECK(answer(0).text == "16384 (estimated)");
    CHECK(mark(*scenario.pages[0].prediction, answer(0), "16,384") == Verdict::right);
    CHECK(answer(1).values == std::vector<f64>{50});
    CHECK(answer(2).values == std::vector<f64>{100});
}

TEST_CASE("a launch with no estimate is not measured as costing nothing") {
    Report report{.launches = {{.kernel = "first"}, {.kernel = "second"}}};
    report.launches[0].estimate = {std::make_shared<const KernelEstimate>(KernelEstimate{.seconds = 0.5})};
    CHECK(as_number(measure_estimate("microseconds", 0, report)) == 500'000);
    CHECK_THROWS_WITH(measure_estimate("microseconds", std::nullopt, report), "second has no estimate");
    CHECK_THROWS_WITH(measure_estimate("registers", std::nullopt, {}),
                      Catch::Matchers::StartsWith("there is no launch"));
}
