// "Why is my answer wrong?"
#include <catch2/catch_test_macros.hpp>

#include "gui/model/debugging/differences.hpp"
#include "gui/model/editing/source_model.hpp"
#include "gui/model/files/browser.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/views/difference_model.hpp"
#include "gui/model/views/origin_model.hpp"
#include "tests/gui/driver.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;

TEST_CASE("two clicks lead from an attention kernel's wrong answer to the line of its wrong tile", "[difference]") {
    testing::SimulatedWindow window(
        load_target({WARPCHALK_SOURCE_DIR "/tests/gui/programs/flash.cu"}, {"64"}, {.defines = {"BUG=1"}}));
    CHECK(window.shows("O differs from the host's array ref"));
    window.click("wrong answer");
    testing::check_legible(window.session());
    testing::check_presentable(window.session());
    CHECK(window.shows("values from"));
    CHECK_FALSE(window.shows("wrong tile"));
    window.click("why wrong");
    CHECK(window.shows("wrong tile clue"));
    CHECK(window.shows("shuffles in warp_max"));
    CHECK(window.shows("copies the same 32 cells of V into Vs 2 times"));
    CHECK(window.shows("moves on through K."));
    testing::check_legible(window.session());
    testing::check_presentable(window.session());
    window.click("clue");
    const Session& session = window.session();
    CHECK(source_line_text(session.run->report().sources, *session.moment.step->where).ends_with("// wrong tile"));
    window.press("Down End");
    CHECK_FALSE(window.shows("wrong tile"));
}

TEST_CASE("a box of Origin takes the source to the line that it names, which may call a helper", "[difference]") {
    Session session = testing::session_at("staged", 0);
    apply(session, GoToLaunch{1});
    apply(session, step_back);
    apply(session, show_origin);
    session.show["fold"] = "on";
    const std::shared_ptr<const FoldedOrigin> folded = origin_model(session).folded;
    REQUIRE(folded);
    apply(session, folded->walk_to(folded->inputs.at(0).node));
    CHECK(session.moment.step->where->line == 4);
    CHECK(source_model(session, origin_model(session).points_at).line == 14);
    apply(session, step_forward);
    CHECK_FALSE(origin_model(session).points_at.where.known());
}

TEST_CASE("a cell of the differences tells whether all, some or none of its elements agree", "[difference]") {
    using Agreement = DifferencePicture::Agreement;
    const Target target{.scenario = std::make_shared<Scenario>(parse_scenario(
                            R"(knob = [{name = "wrong", default = true}]
                               buffer = [{name = "y", size = [128, 128], fill = 0}]
                               launch = [{kernel = "mark", grid = 1, block = 1, args = ["y", "wrong"]}])",
                            "__global__ void mark(int* y, int v) { y[0] = y[1] = y[128] = y[129] = y[131] = v; }"))};
    Session session = open_session(target);
    apply(session, CompareWithVariant{"wrong", false});
    const std::shared_ptr<const DifferencePicture> picture = difference_model(session, Browse{}).picture;
    REQUIRE(picture);
    CHECK(picture->layout == "128 rows of 128, 4 to a cell");
    CHECK(picture->listed == std::vector<std::size_t>{0, 1, 128, 129, 131});
    CHECK(picture->bins[0].agreement == Agreement::none);
    CHECK(picture->bins[1].agreement == Agreement::some);
    CHECK(picture->bins[1].index == 131);
    CHECK(std::ranges::count(picture->bins, Agreement::all, &DifferencePicture::Bin::agreement) == 64 * 64 - 2);
    CHECK(picture->bins.back().index == 126 * 128 + 126);
}

TEST_CASE("a result is compared with another variant, or with a file that is opened", "[difference]") {
    const testing::TemporaryFolder folder;
    const Target target{.scenario = std::make_shared<Scenario>(parse_scenario(
                            R"(knob = [{name = "version", default = "short", choices = ["short", "whole"]}]
                               buffer = [{name = "y", size = [3, 4], fill = 0}]
                               launch = [{kernel = "count", grid = 1, block = "version == 'short' ? 8 : 12", args = ["y"]}])",
                            "__global__ void count(int* y) { y[threadIdx.x] = threadIdx.x; }"))};
    testing::SimulatedWindow window(target);
    window.press("D");
    CHECK(window.shows("choose a reference below"));
    window.click("reference");
    window.click("item version: whole");
    CHECK(window.shows("y differs from y of version: whole in 4 of 12 elements."));
    CHECK(window.shows("They fill row 2."));
    testing::check_legible(window.session());
    testing::check_presentable(window.session());

    window.submit(OpenFiles{{folder.write("right.csv", "0,1,2,3\n4,5,66,7\n0,0,0,0\n")}});
    CHECK(window.shows("y differs from right.csv in 1 of 12 elements."));
    window.press("h");
    CHECK(window.session().view == "origin");
    CHECK(window.session().moment.chosen == ThreadId{0, 6});

    window.submit(OpenFiles{{folder.write("words.txt", "1 two")}});
    CHECK(window.shows("words.txt cannot be read as numbers"));
    CHECK(window.session().reference->file.name == "right.csv");
}

TEST_CASE("an open prediction hides a comparison, unless the lesson was opened at one", "[difference]") {
    const Target target = testing::target_named("coalescing");
    const auto is_hidden = [](const Session& session) {
        REQUIRE(session.question_open());
        return difference_model(session, Browse{}).reason.starts_with("The results are hidden");
    };
    const u32 page =
        1 + static_cast<u32>(std::ranges::find_if(target.scenario->pages,
                                                  [](const Page& one) { return one.prediction.has_value(); }) -
                             target.scenario->pages.begin());
    Session asking = open_session(target, {.page = page});
    apply(asking, ShowView{difference_view_name});
    CHECK(is_hidden(asking));
    CHECK_FALSE(is_hidden(open_session(target, {.page = page, .view = difference_view_name})));
}
