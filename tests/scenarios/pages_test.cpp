// Every page of every shipped lesson, run.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <map>
#include <set>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/course/predictions.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/scenario/gpu/stored_results.hpp"
#include "scenarios/scenario/gpu/sweep.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/launch/timed_cache.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "sim/device/simulation.hpp"

using namespace warpchalk;

namespace {

std::set<std::string_view> mistakes_in(const Report& report) {
    std::set<std::string_view> kinds;
    for (const Finding& finding : report.findings) {
        if (finding.severity != Severity::note) kinds.insert(name_of(finding.kind));
    }
    return kinds;
}

void check_shown_run(const Scenario& scenario, const Setup& setup) {
    Replay replay(std::make_shared<const Recording>(record(scenario, setup.knobs, setup.settings)));
    std::set<std::string_view> meant;
    for (const FindingKind kind : setup.findings) meant.insert(name_of(kind));
    CHECK(replay.report().unsupported.empty());
    CHECK(mistakes_in(replay.report()) == meant);
    if (setup.step == Setup::measured_step) CHECK(opening_position(&scenario, setup, replay) != 0);
    if (setup.beside) check_shown_run(scenario, *setup.beside);
}

// The pages' own words give these away, in their explanations. A choice is left out: its answer is in the file.
const std::map<std::string, std::string>& answers_explained() {
    static const std::map<std::string, std::string> answers{
        {"one-operation", "8 18 4 14 10; 14; 4; 3; 27; 8"},
        {"threads", "24; 13; 9; 6; 2; 4"},
        {"thread-index", "11; 21; 8; 20; 63; 89; 68"},
        {"enough-blocks", "8 18 4 14 10 16 2 12 0 0; 2; 3; 7; 3"},
        {"vector-add", "11 22 33 44 55 66 77 88; 10; 3; 24; 110"},
        {"grids-2d", "12; 13; 29; 14; 9; 2"},
        {"divergence", "4; 0; 2; 1"},
        {"blocks-and-sms", "0 1 4 9 16 25; 2; 2; 32"},
        {"host-and-device", "3; 48; 10; 10; 240"},
        {"unified-memory", "48; 0"},
        {"memory-spaces", "8; 1; 10 10 10 10 50 50 50 50; 60"},
        {"coalescing", "4; 32; 5; 25; 32; 4"},
        {"gather", "3; 25; 4; 4; 2; 1"},
        {"aos-vs-soa", "28; 28; 4; 14.2857"},
        {"broadcast", "0 1 1 2; 3; 6; 5; 0 1 2 1 2 3 2 3 4"},
        {"tensor-add", "26; 212; 1 2 3 4 5 1; 10; 3"},
        {"matmul", "19 22 43 50; 11.4; 4; 32; 6; 4"},
        {"races", "7; 4; 38"},
        {"barriers", "8 7 6 5 4 3 2 1; 0; 8"},
        {"bank-conflicts", "2; 1; 1; 8; 1"},
        {"tiled-matmul", "8; 4; 256; 2"},
        {"transpose", "4; 32; 4; 32; 1; 4"},
        {"reduction", "3; 2; 1; 2; 8"},
        {"dynamic-parallelism", "7; 3; 13; 2"},
        {"measuring", "3 (estimated); 66 (estimated); 2100 (estimated); 32 (estimated)"},
        {"roofline", "6 (estimated); 70 (estimated); 4 (estimated); 4 (estimated); 8 (estimated)"},
        {"occupancy", "8; 32; 24; 32; 16; 16"},
        {"latency-hiding", "36 (estimated); 280 (estimated); 60 (estimated); 150 (estimated)"},
        {"caches", "32; 70 (estimated); 4"},
        {"coarsening", "16; 0.5; 70 (estimated); 36 (estimated); 0.25"},
        {"streams", "700 (estimated); 1150 (estimated); 8"},
        {"halo-tiles", "10; 9; 144; 36; 12; 100; 11"},
        {"stencil", "8; 216; 1; 196; 64"},
        {"privatisation", "32; 16; 4; 8; 4"},
        {"warp-shuffles", "30; 496; 992; 32; 496; 12"},
        {"scan", "2 7 8 8 11 15 16 18; 49; 26; 26; 2; 5; 11"},
        {"merge", "1 2 3 3 5 8 9 10; 2; 1 2 4 5 3 6 7 8; 6; 0; 3"},
        {"radix-sort", "2 0 6 4 5 7 3 1; 2; 6; 0 4 5 1 2 6 7 3; 4; 4; 6 2 3 1"},
        {"sparse", "9 20 18 6; 1; 4; 16; 8; 32"},
        {"graph-search", "6; 1 2 3 4 3 2 1; 1; 2; 6"},
        {"floating-point", "0 1; 8; 0; 1000 2000 2048 2048; 3 (estimated); 1"},
        {"softmax", "0.67; 1; 16; 7 (estimated); 0.67; 48"},
        {"tensor-cores", "8192 (estimated); 8; 32; 4; 4; 6 (estimated); 65536 (estimated)"},
        {"async-copies", "8; 37 (estimated); 48"},
        {"attention", "1; 160; 16; 32; 576; 256"},
    };
    return answers;
}

}  // namespace

TEST_CASE("every page runs with just the findings that it means to show, and can be marked", "[pages]") {
    const Lesson lesson = GENERATE(from_range(lessons(lessons_folder())));
    const Scenario scenario = load_scenario(lesson.folder);
    CAPTURE(lesson.name);
    std::string answers;
    for (const Page& page : scenario.pages) {
        CAPTURE(page.title);
        check_shown_run(scenario, page.setup);
        if (!page.prediction) continue;
        const Prediction& prediction = *page.prediction;
        CAPTURE(prediction.question);
        check_shown_run(scenario, prediction.setup);
        const Answer answer = work_out(scenario, prediction, record, {}, cached_timed_run);
        CHECK(mark(prediction, answer, answer.text) == Verdict::right);
        CHECK_FALSE(prediction.explanation.empty());
        for (const Misconception& wrong : prediction.misconceptions)
            CHECK(mark(prediction, answer, wrong.guess) == Verdict::wrong);
        if (prediction.kind != Prediction::Kind::choice) answers += (answers.empty() ? "" : "; ") + answer.text;
    }
    CHECK(answers == answers_explained().at(lesson.name));
}

TEST_CASE("every lesson's defaults are clean, and it ends in two or three checks", "[pages]") {
    const Lesson lesson = GENERATE(from_range(lessons(lessons_folder())));
    const Scenario scenario = load_scenario(lesson.folder);
    CAPTURE(lesson.name);
    for (const Build build : {Build::as_written, Build::optimised}) {
        if (scenario.program && build == Build::optimised) continue;  // Each would cost seconds of nvcc.
        Settings settings = scenario.setup.settings;
        settings.build = build;
        const Report report = simulate(record(scenario, {}, settings));
        CHECK(mistakes_in(report).empty());
        CHECK(report.unsupported.empty());
        CHECK(report.exit_code == 0);
    }
    if (!scenario.exercise.empty()) CHECK(grading::find_exercise(scenario.exercise));
    const auto checks = std::ranges::count(scenario.pages, true, &Page::is_check);
    CHECK((checks == 2 || checks == 3));
}

TEST_CASE("the sweeps count what their lessons teach", "[pages]") {
    const auto [name, counted_as, counts] = GENERATE(table<std::string, std::string, std::vector<f64>>({
        {"aos-vs-soa", "sectors per global load", {28, 4}},
        {"transpose", "sectors per global store", {32, 4, 4}},
        {"tiled-matmul", "global load sectors per thread", {4, 1, 0.5, 0.25}},
        {"reduction", "shared load wavefronts per block", {95, 95, 25, 17}},
    }));
    const compare::SweepResult result =
        sweep_result(read_sweeps(load_scenario(find_lesson(name).value().folder)).at(0), {});
    std::vector<f64> found;
    found.reserve(result.points.size());
    for (const auto& point : result.points) found.push_back(point.cost);
    CHECK(result.counted == counted_as);
    CHECK(found == counts);
    CHECK(result.counted_size != result.size);
    if (name == "tiled-matmul") CHECK(result.counted_size == "n = 32");
}

TEST_CASE("a whole program's runs have the same keys every time, for a GPU's results to be found by", "[pages]") {
    const auto [name, runs] =
        GENERATE(table<std::string, std::size_t>({{"host-and-device", 2}, {"unified-memory", 2}}));
    const Scenario scenario = load_scenario(find_lesson(name).value().folder);
    const auto keys = [&] {
        std::vector<std::string> all;
        for (const Recording& run : runs_to_store(scenario)) all.push_back(compare::results_key(run));
        return all;
    };
    const std::vector<std::string> first = keys();
    CHECK(first.size() == runs);
    CHECK(keys() == first);
}
