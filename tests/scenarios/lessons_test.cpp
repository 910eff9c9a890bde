// Every value here is found by running a shipped lesson.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <set>

#include "scenarios/catalogue.hpp"
#include "scenarios/marking.hpp"
#include "scenarios/record.hpp"
#include "sim/machine/machine.hpp"
#include "sim/replay/simulation.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using Catch::Matchers::ContainsSubstring;

namespace {

Scenario shipped(std::string_view name) {
    return load_scenario(lesson_named(name).folder);
}

bool has_only_notes(const Report& report) {
    return report.unsupported.empty() &&
           std::ranges::all_of(report.findings, [](const Finding& found) { return found.severity == Severity::note; });
}

std::string measured(std::string_view lesson, const std::string& measure, const std::vector<std::string>& assignments,
                     const std::string& machine) {
    const Scenario scenario = shipped(lesson);
    Prediction prediction{.setup = scenario.setup, .measure = parse_expression(measure, {})};
    prediction.setup.knobs = knob_values(scenario.knobs, assignments);
    if (!machine.empty()) prediction.setup.settings.machine = machine;
    return work_out(scenario, prediction).text;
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
    const std::vector<Lesson> course = lessons();
    CHECK(course.front().name == "one-operation");
    CHECK(shipped("one-operation").pages.size() == 5);
    CHECK_FALSE(find_lesson("../lessons/threads"));
    CHECK_THROWS_WITH(lesson_named("coalesing"), ContainsSubstring("Did you mean 'coalescing'?"));
}

TEST_CASE("lessons open with their launches") {
    const auto [lesson, machine, line] = GENERATE(table<std::string, std::string, std::string>({
        {"one-operation", "chalkboard", "scale<<<2, 4>>>(x, y, 2, 5);"},
        {"threads", "chalkboard", "scale<<<3, 8>>>(x, y, 18);"},
        {"coalescing", "h100", "gather<<<4, 64>>>(in, out, 2, 0);"},
        {"bank-conflicts", "h100", "spread<<<1, 32>>>(out, 4);"},
    }));
    const Scenario scenario = shipped(lesson);
    CHECK(scenario.setup.settings.machine == machine);
    CHECK(launch_lines(scenario, {}) == std::vector{line});
}

TEST_CASE("lessons give the values that they teach") {
    struct Row {
        std::string lesson, measure, value;
        std::vector<std::string> set;
        std::string machine;
    };
    const Row row = GENERATE(values<Row>({
        {"one-operation", "store(y, block=1, thread=0).index", "4"},
        {"one-operation", "launch().idle", "3"},
        {"one-operation", "y[4]", "-15", {"multiplier=-3"}},
        {"threads", "store(y, block=2, thread=1).index", "17"},
        {"threads", "y[17]", "18"},
        {"threads", "accesses().requests", "10"},
        {"threads", "findings('out-of-bounds').threads", "6", {"bounds_check=off"}},
        {"coalescing", "load(in).sectors", "8"},
        {"coalescing", "loads(in).sectors - loads(in).ideal", "32"},
        {"coalescing", "load(in).sectors", "4", {"stride=1"}},
        {"coalescing", "load(in).lines", "1", {"stride=1"}},
        {"coalescing", "load(in).sectors", "32", {"stride=32"}},
        {"coalescing", "load(in).lines", "32", {"stride=32"}},
        {"coalescing", "load(in).sectors", "1", {"stride=1"}, "chalkboard"},
        {"coalescing", "load(in).used", "100", {"stride=1"}, "chalkboard"},
        {"coalescing", "load(in).sectors", "4", {"stride=4"}, "chalkboard"},
        {"coalescing", "load(in).used", "25", {"stride=4"}, "chalkboard"},
        {"bank-conflicts", "load(s).passes", "1", {"stride=0"}},
        {"bank-conflicts", "load(s).passes", "1", {"stride=1"}},
        {"bank-conflicts", "load(s).passes", "2", {"stride=2"}},
        {"bank-conflicts", "load(s).passes", "1", {"stride=3"}},
        {"bank-conflicts", "load(s).passes", "4", {"stride=4"}},
        {"bank-conflicts", "load(s).passes", "32", {"stride=32"}},
    }));
    CAPTURE(row.lesson, row.measure, row.set, row.machine);
    CHECK(measured(row.lesson, row.measure, row.set, row.machine) == row.value);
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

TEST_CASE("every lesson runs clean in both builds, and so does every page") {
    for (const Lesson& lesson : lessons()) {
        const Scenario scenario = load_scenario(lesson.folder);
        CAPTURE(lesson.name);
        Settings optimised = scenario.setup.settings;
        optimised.build = Build::optimised;
        CHECK(has_only_notes(simulate(record(scenario, {}, optimised))));
        for (const Page& page : scenario.pages) {
            CAPTURE(page.title);
            CHECK(has_only_notes(simulate(record(scenario, page.setup.knobs, page.setup.settings))));
            if (!page.prediction) continue;
            const Answer answer = work_out(scenario, *page.prediction);
            CHECK(mark(*page.prediction, answer, answer.text) == Verdict::right);
        }
    }
}

TEST_CASE("the answers agree with what the pages say of them") {
    const auto [lesson, answers] = GENERATE(table<std::string, std::vector<std::string>>({
        {"one-operation", {"8 18 4 14 10", "14", "4", "3"}},
        {"threads", {"24", "13", "9", "6", "2"}},
        {"coalescing", {"4", "32", "5", "25"}},
        {"bank-conflicts", {"2", "1", "1"}},
    }));
    const Scenario scenario = shipped(lesson);
    std::vector<std::string> found;
    for (const Page& page : scenario.pages) {
        if (page.prediction) found.push_back(work_out(scenario, *page.prediction).text);
    }
    CHECK(found == answers);
}
