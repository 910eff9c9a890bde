// Estimates at the size of the option `timed`: what asks for them, what keeps them, and how close they are to an
// H100's.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/course/predictions.hpp"
#include "scenarios/scenario/gpu/stored_results.hpp"
#include "scenarios/scenario/host_measures.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/launch/timed_cache.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/recorder/timed_file.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "tests/scenarios/real_times.hpp"

using namespace warpchalk;

namespace {

Scenario timed_lesson(std::string_view name) {
    return load_scenario(find_lesson(name).value().folder);
}

std::vector<testing::RealTime> printed_times(const Scenario& scenario) {
    std::vector<testing::RealTime> times;
    const std::string rows = read_text_file(WARPCHALK_SOURCE_DIR "/tests/data/hardware/lesson_programs.txt");
    for (const std::string& row : words_between(rows, "\n")) {
        const std::vector<std::string> cells = words_between(row, "|");
        if (cells.front() != scenario.name) continue;
        const auto knobs = knob_values(scenario.knobs, words_between(cells.at(1), ","));
        const bool is_drivers = cells.at(2) == "host";
        // The host code's own time is part of these, and this computer may stall once.
        std::vector<double> printed(is_drivers ? 3 : 1);
        for (double& time : printed) time = as_number(last_number_printed(timed_run(scenario, knobs, "h100").output));
        std::ranges::sort(printed);
        const std::vector<std::string> on_each_host = words_between(cells.at(3), " ");
        double mean = 0;
        for (const std::string& time : on_each_host) mean += std::stod(time) / static_cast<double>(on_each_host.size());
        times.push_back({cells[1], printed[printed.size() / 2], mean, is_drivers});
    }
    return times;
}

}  // namespace

TEST_CASE("a lesson's estimates are within a quarter of an H100's times, and in their order", "[timed]") {
    const Lesson lesson = GENERATE(from_range(lessons(lessons_folder())));
    const Scenario scenario = load_scenario(lesson.folder);
    const std::vector<compare::GpuResults> stored = stored_results(scenario);
    CAPTURE(lesson.name);
    std::vector<testing::RealTime> times = printed_times(scenario);
    if (scenario.program) CHECK(times.empty() == timed_cases(scenario).empty());
    for (const TimedCase& timed : cases_to_time(scenario)) {
        const compare::GpuResults* real = compare::find_results(stored, timed_key(scenario, timed));
        INFO(timed.label() << ": if there is no time, run `warpchalk compare --store` on an H100");
        REQUIRE(real != nullptr);
        times.push_back({timed.label(), testing::between_events(timed_run(scenario, timed.knobs, timed.machine).report),
                         real->launches.at(0).microseconds});
    }
    testing::check_real_times(times);
}

TEST_CASE("the timed runs of a page are its own, the one beside it, and its sweep's", "[timed]") {
    const Scenario scenario = timed_lesson("coarsening");
    Setup setup = scenario.setup;
    const auto labels = [&] {
        std::string text;
        for (const TimedCase& timed : timed_cases(scenario, setup)) text += timed.label() + "; ";
        return text;
    };
    CHECK(labels().empty());  // The Threads view shows no time.
    setup.view = "speed";
    setup.show = {{"timed", "n=64"}};
    CHECK(labels() == "R = 2, T = 2, n = 64; ");
    Setup other = setup;
    other.knobs["T"] = std::string("16");
    setup.beside = std::make_shared<const Setup>(other);
    setup.show["sweep"] = "R";
    CHECK(labels() ==
          "R = 2, T = 2, n = 64; R = 2, T = 16, n = 64; R = 1, T = 2, n = 64; R = 4, T = 2, n = 64; "
          "R = 8, T = 2, n = 64; ");
    setup.show.erase("timed");
    CHECK(labels().empty());
}

TEST_CASE("a prediction's estimates are of the timed size, and its other measures of the drawn one", "[timed]") {
    const Scenario scenario = timed_lesson("caches");
    Prediction question{.setup = scenario.setup,
                        .measure = parse_expression("estimate().blocks * 100 + launch().blocks", {})};
    question.setup.show["timed"] = "n=1024";
    CHECK(work_out(scenario, question, record).text == "401 (estimated)");
    question.setup.show.erase("timed");
    CHECK(work_out(scenario, question, record).text == "101 (estimated)");
}

TEST_CASE("a timed run survives its file, and a damaged file is refused", "[timed]") {
    const Scenario scenario = timed_lesson("streams");
    const TimedRun run = time_recording(record(scenario, {}, scenario.setup.settings), "h100", {});
    const std::string bytes = encode_timed_run(run);
    const TimedRun read = decode_timed_run(bytes);
    REQUIRE(read.report.launches.size() == 5);
    CHECK(read.report.launches.back().estimate == run.report.launches.back().estimate);
    CHECK(read.report.launches.back().counts == run.report.launches.back().counts);
    CHECK(read.report.timeline == run.report.timeline);
    CHECK(read.calls == run.calls);
    CHECK(read.marks.size() == 2);
    CHECK(read.streams.size() == 4);
    CHECK(read.output.starts_with("Parts:"));
    CHECK_THROWS_AS(decode_timed_run(bytes.substr(0, bytes.size() / 2)), InputError);
}

TEST_CASE("an edited lesson is timed afresh", "[timed]") {
    Scenario scenario = timed_lesson("caches");
    const auto asked = [&] { return timed_run(scenario, {}, "h100").report.launches.at(0).estimate->asked_bytes; };
    CHECK(asked() == 256 * 8);
    CHECK(asked() == 256 * 8);
    const std::string key = timed_key(scenario, {scenario.setup.knobs});
    scenario.source.text.replace(scenario.source.text.find("table[at]"), 9, "at");
    CHECK(asked() == 256 * 4);
    CHECK(timed_key(scenario, {scenario.setup.knobs}) != key);
}
