// Every shipped lesson, in every view and in present mode. Frames are laid out but not painted.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "gui/model/session/navigation.hpp"
#include "gui/model/session/presenting.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

TEST_CASE("every view of every lesson is legible", "[lesson-pictures]") {
    const Lesson lesson = GENERATE(from_range(lessons(lessons_folder())));
    Session session = open_session(target_named(lesson.name));
    if (session.view == "scheduler") apply(session, ShowView{"threads"});  // Its timeline is not the run's.
    apply(session, ScrubTo{0.5});
    for (const View& view : views()) {
        apply(session, ShowView{std::string(view.name)});
        check_legible(session);
        check_presentable(session);
    }
}

TEST_CASE("a clicker goes through every lesson, and all that it shows is legible", "[lesson-pictures]") {
    const Lesson lesson = GENERATE(from_range(lessons(lessons_folder())));
    Session session = open_session(target_named(lesson.name), {.present = true});
    apply(session, click_back);
    for (int clicks = 0; session.notice != "That was the last page."; ++clicks) {
        REQUIRE(clicks < 300);
        CHECK(session.failure.empty());
        CHECK_FALSE(session.notice.ends_with("opens at the start."));
        if (session.presenting.steps_clicked == 0) check_presentable(session);
        apply(session, click_on);
    }
    CHECK(session.page + 1 == session.target.scenario->pages.size());
}

TEST_CASE("a page whose step matches nothing says so", "[lesson-pictures]") {
    const auto notice_for = [](const std::string& page) {
        const Scenario scenario = parse_scenario(
            "knob = [{name = 'n', default = 64}]\nbuffer = [{name = 'y', size = 'n'}]\n"
            "launch = [{kernel = 'k', grid = 1, block = 'n', args = ['y']}]\n"
            "[[page]]\ntitle = 'A'\ntext = 'B'\n" +
                page,
            "__global__ void k(int* y) { y[threadIdx.x] = 1; }");
        return open_session({.scenario = std::make_shared<Scenario>(scenario)}).notice;
    };
    CHECK(notice_for("step = 'store(y, warp=1)'").empty());
    CHECK(notice_for("step = 'load(y)'") == "This run has no step load(y), so it opens at the start.");
    CHECK(notice_for("step = 'stores(z)'") == "This run has no step stores(z), so it opens at the start.");
    CHECK(notice_for("step = 'store(y, warp=1)'\nbeside = { set = { n = 8 } }") ==
          "The second run has no step store(y, warp=1), so it opens at the start.");
}
