// The Scheduler and Speed views, and the Host view's time axis, on real kernels.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gui/model/editing/source_model.hpp"
#include "gui/model/files/bookmark.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/threads/threads_commands.hpp"
#include "gui/model/timing/scheduler_model.hpp"
#include "gui/model/timing/speed_model.hpp"
#include "gui/model/timing/time_axis.hpp"
#include "sim/base/error.hpp"
#include "tests/gui/driver.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

namespace {

std::string stage_words(const Session& session) {
    const std::shared_ptr<const Scene> scene = prepare_scene(session);
    std::string words = scene->stage.caption;
    for (const DrawnText& drawn : laid_out(*scene, {1920, 1080}).text) words += " " + drawn.text;
    return words;
}

bool stage_says(const Session& session, std::string_view words) {
    return stage_words(session).find(words) != std::string::npos;
}

SpeedModel speed_of(const Session& session) {
    const LaunchTiming timing = launch_timing(session);
    INFO(timing.absence);
    REQUIRE(timing.absence.empty());
    return speed_model(timing, session);
}

// The desktop's, but for counting the optimised builds that are asked for.
struct CountingPlatform : Platform {
    CountingPlatform() : Platform(desktop_platform()) {
        toolchain.record = [this](Target& target, const KnobValues& knobs, const Settings& settings) {
            optimised += settings.build == Build::optimised ? 1 : 0;
            return desktop_platform().toolchain.record(target, knobs, settings);
        };
    }
    int optimised = 0;
};

}  // namespace

TEST_CASE("more warps fill the scheduler's gaps, for a kernel with no knob for them", "[timing views]") {
    const std::string machine = GENERATE("h100", "chalkboard");
    Session session = open_session(target_named("saxpy", {"n=32"}, machine), {.view = "scheduler"});
    double used = 0;
    for (const u32 warps : {1U, 8U, 64U}) {
        apply(session, SetWarps{warps});
        const SchedulerMoment moment = scheduler_moment(session);
        REQUIRE(moment.cycles);
        const SchedulerModel model = scheduler_model(moment, session);
        CHECK(model.rows.size() == warps);
        CHECK(model.slots_used > used);
        used = model.slots_used;
        for (const double share : {0.5, 0.0}) {
            apply(session, ScrubTo{share});
            check_legible(session);
            check_presentable(session);
        }
    }
}

TEST_CASE("the timeline steps through cycles, which the source and a bookmark follow", "[timing views]") {
    Session session = open_session(target_named("saxpy", {"n=32"}), {.view = "scheduler"});
    CHECK(source_model(session).line == 0);
    for (int steps = 0; !stage_says(session, "waits for global memory"); ++steps) {
        REQUIRE(steps < 60);
        apply(session, ScrubBy{0.02});
    }
    CHECK(source_model(session).line == 5);
    CHECK(session.moment.position == 0);
    const u32 cycle = scheduler_moment(session).cycle.value();
    const Bookmark bookmark = bookmark_of(session);
    apply(session, step_forward);
    CHECK(scheduler_moment(session).cycle > cycle + 100);
    show_bookmark(session, bookmark);
    CHECK(scheduler_moment(session).cycle == cycle);
    CHECK_THROWS_AS(open_session(session.target, {.view = "scheduler", .step = 1'000'000}), InputError);
    CHECK_THROWS_AS(open_session(session.target, {.view = "scheduler", .show = {{"warps", "65"}}}), InputError);
    CHECK_THROWS_AS(open_session(session.target, {.view = "scheduler", .show = {{"launch", "2"}}}), InputError);
}

TEST_CASE("a small case is drawn, and a large one timed", "[timing views]") {
    const Target target = target_named("saxpy", {"n=32"});
    const Session small = open_session(target, {.view = "speed", .show = {{"per", "asked"}}});
    const Session large = open_session(target, {.view = "speed", .show = {{"timed", "n=262144"}}});
    CHECK(intensity_text(speed_of(small).roofline.points.at(0).intensity) == "1/6");
    CHECK(speed_of(large).timing.launch->grid.x == 1024);
    CHECK(large.moment.launch->grid.x == 1);
    CHECK(stage_says(large, "with n = 262144"));
    CHECK(stage_says(open_session(target, {.view = "speed", .show = {{"timed", "m=1"}}}), "there is no knob 'm'"));
}

TEST_CASE("every part of the Speed view is legible, and says that it is an estimate", "[timing views]") {
    const auto [name, knob, machine] = GENERATE(table<std::string, std::string, std::string>({
        {"./matmul", "", "h100"},
        {"coalescing", "stride=8", "chalkboard"},
    }));
    Session session = open_session(
        target_named(name, knob.empty() ? std::vector<std::string>{} : std::vector{knob}, machine), {.view = "speed"});
    for (const SpeedPart part : speed_of(session).parts) {
        apply(session, SetShown{"part", std::string(part_names.at(static_cast<std::size_t>(part)))});
        CHECK_THAT(prepare_scene(session)->stage.caption, Catch::Matchers::ContainsSubstring("stimate"));
        check_legible(session);
        check_presentable(session);
    }
}

TEST_CASE("two runs and a sweep are points on one roofline", "[timing views]") {
    Session session =
        open_session(target_named("tiled-matmul"), {.view = "speed", .beside = {{"T", std::string("2")}}});
    CHECK(speed_of(session).roofline.points.size() == 2);
    CHECK(prepare_scene(session)->stage.own_captions.empty());
    check_legible(session);
    check_presentable(session);
    session = open_session(target_named("saxpy", {"n=32"}), {.view = "speed", .show = {{"sweep", "n"}}});
    const SpeedModel model = speed_of(session);
    REQUIRE(model.sweep);
    CHECK(model.roofline.points.size() == model.sweep->values.size());
    CHECK(model.sweep->values.back().seconds > model.sweep->values.front().seconds);
}

TEST_CASE("nothing is built for an estimate until a view shows one", "[timing views]") {
    CountingPlatform platform;
    Session session = open_session(target_named("saxpy", {"n=32"}), {}, platform);
    for (const char* view : {"threads", "memory", "divergence", "host", "origin", "speed", "scheduler"}) {
        apply(session, ShowView{view});
        prepare_scene(session);
        CHECK(platform.optimised == (std::string_view(view).starts_with('s') ? 1 : 0));
    }
}

TEST_CASE("in a window, a scene does not wait for its estimates", "[timing views]") {
    CountingPlatform platform;
    Session session = open_session(target_named("saxpy", {"n=32"}), {.view = "speed"}, platform);
    const auto estimator = std::make_shared<Estimator>();
    session.window.estimator = estimator;
    session.window.waits_for_estimates = false;
    CHECK(stage_says(session, "Estimating"));
    CHECK(platform.optimised == 0);
    REQUIRE(estimator->order_wishes());
    CHECK(estimator->work(nullptr));
    CHECK(stage_says(session, "takes an estimated"));

    estimator->forget_wishes();
    apply(session, SetKnob{"n", "20000"});
    CHECK(launch_timing(session).pending);
    CHECK(stage_says(session, "What is shown is of the run before."));
    REQUIRE(estimator->order_wishes());
    // As a browser stops it for a click.
    CHECK_FALSE(estimator->work([] { return false; }));
    CHECK(estimator->work(nullptr));
    CHECK_FALSE(launch_timing(session).pending);
}

TEST_CASE("a sweep's curve arrives by itself, and a click on it turns the knob", "[timing views]") {
    SimulatedWindow window(target_named("saxpy", {"n=32"}));
    window.press("8");
    CHECK(window.shows("takes an estimated"));
    window.click("Sweep");
    CHECK(window.shows("The estimate is least with"));
    window.click("swept 0");
    CHECK(knob_text(window.session().knobs.at("n")) == "1");
    window.press("7 ] ]");
    CHECK(window.session().show.contains("warps"));
}

TEST_CASE("no view of estimates gives a prediction away", "[timing views]") {
    Session session = open_session(target_named("coalescing"), {.page = 2});
    REQUIRE(session.question_open());
    session.show["axis"] = "on";
    for (const char* view : {"scheduler", "speed", "host"}) {
        session.view = view;
        CHECK(stage_says(session, "would give the answer away"));
    }
    apply(session, RevealAnswer{});
    session.view = "speed";
    CHECK(stage_says(session, "takes an estimated"));
}

TEST_CASE("a recording of version 1 says what it lacks for an estimate", "[timing views]") {
    const Target target = load_target({WARPCHALK_SOURCE_DIR "/tests/cli/version-1.chalk"});
    for (const char* view : {"scheduler", "speed", "host"}) {
        const Session session = open_session(target, {.view = view, .show = {{"axis", "on"}}});
        CHECK(stage_says(session, "machine code"));
        check_presentable(session);
    }
}

TEST_CASE("the Host view of a program with streams has a row for each", "[timing views]") {
    Target target = load_target({WARPCHALK_SOURCE_DIR "/tests/gui/programs/overlap.cu"});
    target.settings.build = Build::optimised;
    Session session = open_session(target, {.view = "host", .show = {{"call", "polish<<<"}}});
    REQUIRE(shows_time_axis(session));
    const TimeAxis axis = time_axis(session);
    CHECK(axis.rows == std::vector<std::string>{"first", "second"});
    REQUIRE(axis.bars.size() == 6);
    CHECK(axis.bars[1].name == "polish");
    CHECK(axis.bars[1].when == WorkBar::When::now);
    CHECK(axis.bars[3].row == 1);
    check_legible(session);
    check_presentable(session);
    apply(session, toggle_time_axis);
    CHECK_FALSE(stage_says(session, "Estimated"));
}
