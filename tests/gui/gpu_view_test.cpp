#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "gui/desktop/offscreen.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/views/gpu_model.hpp"
#include "scenarios/scenario/gpu/stored_results.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "tests/gui/sessions.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

namespace {

bool gpu_view_says(const Session& session, std::string_view words) {
    Painter painter({});
    return std::ranges::any_of(painter.lay_out(session).text,
                               [&](const DrawnText& drawn) { return drawn.text.find(words) != std::string::npos; });
}

}  // namespace

TEST_CASE("the Real GPU view shows recorded results, and never stale ones", "[gpu view]") {
    Session session = open_session(target_named("coalescing"), {.view = "gpu"});
    for (const char* words : {"agree bit for bit", "NVIDIA H100", "global load sectors", "useful GB/s"})
        CHECK(gpu_view_says(session, words));
    apply(session, ChangeSettings{{.machine = "chalkboard"}});
    CHECK(gpu_view_says(session, "agree bit for bit"));
    CHECK_FALSE(gpu_view_says(session, "global load sectors"));
    apply(session, SetKnob{"stride", "7"});
    CHECK(gpu_view_says(session, "not recorded"));
    CHECK(gpu_view_says(session, "useful GB/s"));
}

TEST_CASE("the Real GPU view waits until a prediction is made", "[gpu view]") {
    Session session = open_session(target_named("coalescing"), {.page = 2});
    REQUIRE(session.question_open());
    session.view = "gpu";
    CHECK(gpu_view_says(session, "First make your prediction."));
    CHECK_FALSE(gpu_view_says(session, "global load sectors"));
    apply(session, RevealAnswer{});
    session.view = "gpu";
    CHECK(gpu_view_says(session, "global load sectors"));
    CHECK(gpu_view_says(open_session(target_named("coalescing"), {.page = 2, .view = "gpu"}), "global load sectors"));
}

TEST_CASE("a recording brings its own results to the window, damaged or not", "[gpu view]") {
    const Scenario scenario = load_scenario(WARPCHALK_SOURCE_DIR "/tests/data/compare");
    Target target{
        .recording = std::make_shared<Recording>(record(scenario, {{"way", "race"}}, scenario.setup.settings)),
        .gpu_results = compare::encode_results(stored_results(scenario))};
    const Session session = open_session(target, {.view = "gpu"});
    CHECK(gpu_view_says(session, "a reported race"));
    CHECK(gpu_details(*gpu_model(session), session).explanations.at(1).starts_with("k[0]: simulated"));
    target.gpu_results.pop_back();
    target.gpu_results.pop_back();
    CHECK(gpu_view_says(open_session(target, {.view = "gpu"}), "damaged"));
}

TEST_CASE("on a projector the sweep comes first, and a short array is shown whole", "[gpu view]") {
    CHECK(gpu_view_says(open_session(target_named("coalescing"), {.view = "gpu", .present = true}), "useful GB/s"));
    CHECK_FALSE(gpu_view_says(open_session(target_named("threads"), {.view = "gpu", .present = true}), "…"));
}

TEST_CASE("a sweep's bars are among the shapes that a page is exported from") {
    const Session session = open_session(target_named("coalescing"), {.view = "gpu"});
    const Drawing drawing = Painter({}).trace(*prepare_scene(session));
    const auto is_bar = [](const Shape& shape) {
        const Colour ink = Theme{}.write;
        return shape.kind == Shape::Kind::box && shape.size == 0 && shape.colour.red == ink.red &&
               shape.colour.green == ink.green && shape.points[2].x - shape.points[0].x > 8;
    };
    // The bar of the knob's present value has another colour.
    CHECK(std::ranges::count_if(drawing, is_bar) == std::ssize(gpu_model(session)->sweeps.at(0).points) - 1);
}
