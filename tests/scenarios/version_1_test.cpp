// What a teacher saved in the first format keeps its meaning.
#include <catch2/catch_test_macros.hpp>

#include "scenarios/course/predictions.hpp"
#include "scenarios/scenario/gpu/sweep.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;

TEST_CASE("a version-1 scenario opens whole", "[format]") {
    const Scenario scenario = load_scenario(WARPCHALK_SOURCE_DIR "/tests/scenarios/version-1");
    CHECK(std::tie(scenario.title, scenario.order, scenario.chapter, scenario.exercise) ==
          std::tuple("Scaling", 7, "Kept", "guard"));
    const Setup& setup = scenario.setup;
    CHECK(setup.settings ==
          Settings{.machine = "chalkboard", .build = Build::as_written, .schedule = Schedule::shuffled, .seed = 5});
    CHECK(std::tie(setup.view, setup.unit, setup.step) == std::tuple("memory", Unit::line, -2));
    CHECK(setup.thread == ThreadId{1, 2});
    CHECK(setup.show.at("zoom") == "grid");
    CHECK(scenario.knobs.at(0).label == "inputs");
    CHECK(testing::final_values<float>(record(scenario, setup.knobs, setup.settings), "y") ==
          std::vector<float>{2, 104, 6, 108, 10, 112});
    CHECK(read_sweeps(scenario).at(0).per == Sweep::Per::thread);

    REQUIRE(scenario.pages.size() == 3);
    const Page& page = scenario.pages[0];
    CHECK(page.excerpts.at(0).text == "y = x * 2");
    REQUIRE(page.setup.beside);
    CHECK(knob_text(page.setup.beside->knobs.at("gain")) == "3");
    CHECK(reply_to(page.prediction.value(), "8") == "The first six have an element.");
    std::vector<std::string> answers;
    answers.reserve(scenario.pages.size());
    for (const Page& one : scenario.pages) answers.push_back(work_out(scenario, one.prediction.value(), record).text);
    CHECK(answers == std::vector<std::string>{"2", "4 102", "The load"});
}
