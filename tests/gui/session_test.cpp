#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gui/model/course/lesson_model.hpp"
#include "gui/model/debugging/findings_model.hpp"
#include "gui/model/editing/source_model.hpp"
#include "gui/model/files/lecture_commands.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/session/timeline_model.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/recorder/device_code.hpp"
#include "scenarios/scenario/recorder/recorder.hpp"
#include "sim/base/error.hpp"
#include "tests/gui/sessions.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("stepping back retraces stepping forwards, in every unit", "[session]") {
    Session session = session_at("threads", 0);
    apply(session, SetUnit{GENERATE(Unit::access, Unit::line, Unit::instruction)});
    std::vector<Position> visited;
    while (session.moment.position < session.run->replay.end()) {
        visited.push_back(session.moment.position);
        apply(session, step_forward);
        REQUIRE(session.moment.position > visited.back());
    }
    CHECK(visited.size() >= session.run->replay.count(session.unit));
    for (; !visited.empty(); visited.pop_back()) {
        apply(session, step_back);
        REQUIRE(session.moment.position == visited.back());
    }
}

TEST_CASE("the timeline names the place that is scrubbed to", "[session]") {
    const auto [share, label] = GENERATE(table<double, std::string>(
        {{-1, "start · 10 accesses"}, {0.1, "access 1 of 10"}, {0.95, "access 10 of 10"}, {1, "end · 10 accesses"}}));
    Session session = session_at("threads", 4);
    apply(session, ScrubTo{share});
    const TimelineModel timeline = timeline_model(session);
    CHECK(timeline.label == label);
    CHECK(std::ranges::count(timeline.ticks, Landmark::Kind::read, &Tick::kind) == 5);
    CHECK(std::ranges::count(timeline.ticks, Landmark::Kind::write, &Tick::kind) == 5);
}

TEST_CASE("playing takes steps at the chosen speed, and stops at the end", "[session]") {
    Session session = session_at("threads", 0);
    CHECK_FALSE(session.playback.moving());
    apply(session, ChangeSpeed{1});
    apply(session, toggle_play);
    for (int tick = 0; tick < 5; ++tick) advance(session, 0.25);
    CHECK(timeline_model(session).label == "access 3 of 10");
    for (int tick = 0; tick < 40; ++tick) advance(session, 0.25);
    CHECK(session.moment.position == session.run->replay.end());
    CHECK_FALSE(session.playback.moving());
}

TEST_CASE("stepping can keep to the followed thread", "[session]") {
    Session session = session_at("threads", 0);
    apply(session, Follow{ThreadId{1, 5}});
    apply(session, toggle_only_followed);
    for (const AccessKind kind : {AccessKind::load, AccessKind::store, AccessKind::store}) {
        apply(session, step_forward);
        CHECK(session.moment.warp == WarpId{1, 1});
        CHECK(session.moment.access->request().kind == kind);
    }
    CHECK_THAT(session.notice, ContainsSubstring("no later step"));
    apply(session, step_back);
    CHECK(session.moment.access->request().kind == AccessKind::load);
}

TEST_CASE("a knob runs the kernel again and keeps the place", "[session]") {
    Session session = session_at("coalescing", 3);
    const WarpId warp = session.moment.warp;
    apply(session, SetKnob{"stride", "8"});
    CHECK(session.moment.warp == warp);
    CHECK(session.moment.step->access->cost.transactions == 32);
    CHECK(source_model(session).launch == "gather<<<4, 64>>>(in, out, 8, 0);");
}

TEST_CASE("after a failure the last good run stays, until a knob mends it", "[session]") {
    const auto scenario = std::make_shared<Scenario>(parse_scenario(
        R"(knob = [{name = "w", default = 1, range = [0, 4], macro = "W"}]
           buffer = [{name = "y", size = 4}]
           launch = [{kernel = "k", grid = 1, block = 4, args = ["y"]}])",
        "static_assert(W > 0, \"too narrow\");\n__global__ void k(int* y) { y[threadIdx.x] = W; }\n"));
    Session session = open_session({.scenario = scenario}, {.step = 1});
    apply(session, SetKnob{"w", "0"});
    CHECK_THAT(finding_rows(session).at(0).text, ContainsSubstring("too narrow"));
    CHECK(session.moment.accessed());
    apply(session, SetKnob{"w", "2"});
    CHECK(finding_rows(session).empty());
}

TEST_CASE("a prediction is marked by the simulator", "[session]") {
    const auto [guess, outcome] = GENERATE(table<std::string, std::string>(
        {{"6", "Right: 6."}, {"5", "Not quite. The answer: 6."}, {"", "The answer: 6."}, {"six", ""}}));
    Session session = open_session(target_named("threads"), {.page = 4});
    apply(session, RevealAnswer{guess});
    CHECK(markdown::plain_text(lesson_model(session).outcome) == outcome);
    CHECK(session.run->report().has_errors() == !outcome.empty());
    apply(session, TurnPage{-1});
    CHECK_FALSE(lesson_model(session).verdict);
    CHECK_FALSE(session.run->report().has_errors());
}

TEST_CASE("a finding is listed, marked, and leads to its step and thread", "[session]") {
    Session session = session_at("threads", 1, {"bounds_check=false"});
    const std::vector<FindingRow> rows = finding_rows(session);
    REQUIRE_FALSE(rows.empty());
    CHECK(source_model(session).marks.at(6).text == "out-of-bounds");
    CHECK(std::ranges::count(timeline_model(session).ticks, Landmark::Kind::finding, &Tick::kind) > 0);
    apply(session, GoToFinding{*rows[0].finding});
    CHECK(session.moment.chosen == ThreadId{2, 2});
    CHECK(session.moment.step->access->faulted == 0b1100);
}

TEST_CASE("a place that does not exist is refused", "[session]") {
    const Place place =
        GENERATE(Place{.page = 8}, Place{.page = 0}, Place{.step = 11}, Place{.thread = ThreadId{3, 0}},
                 Place{.thread = ThreadId{0, 8}}, Place{.thread = ThreadId{0, 24}, .counts_through_grid = true});
    CHECK_THROWS_AS(open_session(target_named("threads"), place), InputError);
    CHECK(
        open_session(target_named("threads"), {.thread = ThreadId{0, 17}, .counts_through_grid = true}).moment.chosen ==
        ThreadId{2, 1});
}

TEST_CASE("a recording opens without knobs or pages, and its launches follow one another", "[session]") {
    const Target scenario = target_named("./reduction");
    Session session = open_session({.recording = std::make_shared<Recording>(record(*scenario.scenario, {}, {}))});
    CHECK(knob_rows(session).empty());
    CHECK(lesson_model(session).page == nullptr);
    CHECK(source_model(session).launch_number == "1 of 2");
    apply(session, ScrubTo{1});
    CHECK(source_model(session).launch == "sum<<<1, 4>>>(parts, total);");
    apply(session, ChangeSettings{{.machine = "wave64"}});
    CHECK(session.moment.warp_size() == 64);
}

TEST_CASE("a recording opens at the place that is asked for", "[session]") {
    const auto recording = std::make_shared<Recording>(record(*target_named("particles").scenario, {}, {}));
    const Session session = open_session({.recording = recording}, {.view = "memory", .step = 2});
    CHECK(session.view == "memory");
    CHECK(timeline_model(session).label == "access 2 of 3");
}

TEST_CASE("wrapping source loses nothing, and leaves room for marks", "[session]") {
    const u32 columns = GENERATE(16U, 30U, 50U, 200U);
    const Session session = session_at("./matmul", 1);
    SourceModel model = source_model(session);
    model.marks[11] = {"12.5% used"};
    std::string shown;
    for (const SourceRow& row : source_rows(model, columns)) {
        const u32 mark = row.line == 11 && row.last && row.end > row.begin ? 10 : 0;
        CHECK(row.indent + row.end - row.begin + mark <= columns);
        shown += model.file->lines[row.line - 1].substr(row.begin, row.end - row.begin);
    }
    std::string whole = session.target.scenario->source.text;
    for (std::string* text : {&shown, &whole}) std::erase_if(*text, [](char c) { return c == ' ' || c == '\n'; });
    CHECK(shown == whole);
}

TEST_CASE("a session compiles and saves only through its platform") {
    static std::map<std::string, std::string> saved;
    Platform platform = desktop_platform();
    platform.toolchain = {.record = [](Target&, const KnobValues&, const Settings&) {
        return std::make_shared<const Recording>(record_lesson("threads"));
    }};
    platform.files = {
        .exists = [](const std::string& path) { return saved.contains(path); },
        .absolute = [](const std::string& path) { return path.starts_with('/') ? path : "/memory/" + path; },
        .save = [](const std::string& path, std::string_view bytes) { saved[path] = bytes; }};
    Session session = open_session(target_named("coalescing"), {.step = 0}, platform);
    CHECK(session.moment.launch->kernel->name == session_at("threads", 0).moment.launch->kernel->name);
    add_bookmark(session);
    CHECK(saved.at("/memory/lecture-1.lecture").find("coalescing") != std::string::npos);
}

TEST_CASE("the build that tells a large block's registers is asked for ahead, if a knob could need it", "[session]") {
    struct NotingCompiler final : KernelCompiler {
        std::shared_ptr<const CompiledKernel> compile(const KernelRequest& request) const override {
            asked.push_back(request);
            return LocalCompiler().compile(request);
        }
        mutable std::vector<KernelRequest> asked;
    };
    const auto scenario_with = [](const std::string& block) {
        return parse_scenario(R"(knob = [{name = "side", default = 2, range = [1, 32]}]
                                 launch = [{kernel = "idle", grid = 1, block = )" +
                                  block + "}]",
                              "__global__ void idle() {}");
    };
    const NotingCompiler ahead;
    compile_for_larger_blocks(scenario_with("64"), {}, {}, ahead);
    CHECK(ahead.asked.empty());
    const Scenario scenario = scenario_with(R"(["side", "side"])");
    compile_for_larger_blocks(scenario, {}, {}, ahead);
    REQUIRE(ahead.asked.size() == 1);
    const NotingCompiler turned;
    record_kernels(scenario, {{"side", s64{32}}}, {.build = Build::as_written}, {}, turned);
    CHECK((turned.asked.back() == ahead.asked.front()));
}
