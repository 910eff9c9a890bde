// The course as a learner meets it in the window.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gui/model/course/course_model.hpp"
#include "gui/model/course/lesson_model.hpp"
#include "gui/model/debugging/thread_details.hpp"
#include "gui/model/editing/source_model.hpp"
#include "gui/model/session/setup.hpp"
#include "scenarios/course/progress.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "tests/gui/driver.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"
#include "tests/scenarios/own_home.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

TEST_CASE("a wrong guess gets its own reply, and the step that shows why", "[course]") {
    SimulatedWindow window(target_named("thread-index"), {.page = 2});
    window.click("guess");
    window.type("13");
    window.press("Enter");
    CHECK(window.shows("Not quite. The answer: 21."));
    CHECK(window.shows("(You said 13.) Blocks count from 0"));
    CHECK(window.shows("Block 2, warp 1 writes out[20] to out[23]."));
    window.click("ask again");
    CHECK(window.has_control("reveal"));
    CHECK_FALSE(window.shows("Not quite"));
}

TEST_CASE("Enter or the Next button goes through a lesson, and the last ends at the start screen", "[course]") {
    const OwnHome home;
    SimulatedWindow window(target_named("dynamic-parallelism"), {.page = 3});
    CHECK_FALSE(window.has_control("go on"));
    window.press("r");
    window.click("go on");
    CHECK(window.shows("The picture changes to this case"));
    window.press("Enter");
    window.type("2");
    window.press("Enter");
    CHECK(window.shows("Right: 2."));
    window.press("Enter");
    CHECK(window.shows("CHECK YOURSELF · 2 OF 2"));
    window.press("Enter");
    window.press("Down");
    window.press("Enter");
    CHECK(window.shows("Right: For large jobs"));
    CHECK(window.has_control("next lesson"));

    const Lesson last = lessons().back();
    window.submit(OpenLesson{last.folder, static_cast<u32>(last.pages)});
    window.press("r");
    window.click("course");
    CHECK(course_model(window.session()) != nullptr);
}

TEST_CASE("the margin does not give a prediction away", "[course]") {
    Session session = open_session(target_named("transpose"), {.page = 4});
    CHECK(source_model(session).marks.empty());
    apply(session, RevealAnswer{});
    CHECK(source_model(session).marks.at(10).text == "32-way");
}

TEST_CASE("a thread's subscripts are each worked out once, and do not look like assignments", "[course]") {
    const Session session = open_session(target_named("blocks-and-sms"), {.page = 2});
    CHECK(thread_details(session).explanations.back() == "x[i] is x[0]     y[i] is y[0]");
}

TEST_CASE("the glossary can be searched", "[course]") {
    SimulatedWindow window(target_named("threads"));
    window.press("d");
    window.click("find term");
    window.type("dra");
    CHECK(window.shows("The large, slow memory chips"));
    CHECK_FALSE(window.shows("ON THIS PAGE"));
    window.click("DRAM sees global memory 0");
    CHECK(window.shows("The device's main memory"));
}

TEST_CASE("a page offers its own knobs, and any other that has changed", "[course]") {
    Session session = open_session(target_named("thread-index"));
    CHECK(knob_rows(session).size() == 2);
    apply(session, SetKnob{"index", "typed-4"});
    CHECK(knob_rows(session).size() == 3);
}

TEST_CASE("a page's terms lead to the glossary, and the glossary to lessons", "[course]") {
    SimulatedWindow window(target_named("threads"), {.page = 3});
    window.click("term warp 0");
    CHECK(window.shows("ON THIS PAGE"));
    CHECK(window.shows("A thread's place in its warp."));
    window.click("warp sees wavefront 0");
    CHECK(window.shows("AMD's word for a warp"));
    window.press("Esc");
    CHECK_FALSE(window.shows("AMD's word for a warp"));
    window.press("d");
    window.click("lesson of thread 0");
    CHECK(window.session().name() == "one-operation");
    CHECK_FALSE(window.has_control("close glossary"));
}

TEST_CASE("progress is kept between runs, and the start screen leads on from it", "[course]") {
    const OwnHome home;
    {
        SimulatedWindow first(target_named("one-operation"), {}, {}, KeepProgress{true});
        CHECK_FALSE(first.has_control("continue"));
        first.click("guess");
        first.type("8 18 4 14 10");
        first.press("Enter");
        first.press("PageDown r PageDown");
    }
    SimulatedWindow window(target_named("one-operation"), {}, {}, KeepProgress{true});
    CHECK(window.shows("2 of 7 pages"));
    CHECK(window.shows("Continue: One operation"));
    window.press("Enter");
    CHECK(window.shows("IDEA 3 OF 5"));
    window.press("r PageDown r PageDown PageDown r PageDown");
    CHECK(window.shows("CHECK YOURSELF · 2 OF 2"));
    CHECK_FALSE(window.has_control("next lesson"));
    window.press("r");
    CHECK(window.has_control("exercise"));
    window.click("next lesson");
    CHECK(window.session().name() == "threads");

    record_exercise_passed("add-ten");
    window.press("Ctrl+H");
    CHECK(window.shows("1 of " + std::to_string(lessons(lessons_folder()).size()) + " lessons finished · 1 of"));
    CHECK(window.shows("1 of 6 right"));
    CHECK(window.shows("Continue: Threads and blocks"));
    check_legible(window.session());
    window.click("exercise guard");
    CHECK(window.session().name() == "guard");
}

TEST_CASE("the start screen has chapters, and ticks what each needs as it is finished", "[course]") {
    const OwnHome home;
    SimulatedWindow window(target_named("one-operation"));
    window.press("Ctrl+H");
    CHECK_FALSE(window.shows("Ready Races"));
    const auto row_of = [&](std::string_view chapter, std::string_view name) {
        const CourseGroup group =
            *std::ranges::find(course_model(window.session())->groups, chapter, &CourseGroup::heading);
        const auto row = std::ranges::find(group.rows, name, &CourseRow::name);
        REQUIRE(row != group.rows.end());
        return *row;
    };
    CHECK(row_of("Memory", "coalesced-add").needs.text == "Needs first: Coalescing");
    CHECK_FALSE(row_of("Working together", "races").needs.are_met);
    const auto finish = [&](const char* name) {
        update_progress([&](CourseProgress& progress) {
            for (u64 page = 1; page <= find_lesson(name)->pages; ++page) progress.lessons[name].done.insert(page);
        });
        window.press("Esc Ctrl+H");
        REQUIRE(course_model(window.session()) != nullptr);
    };
    finish("divergence");
    CHECK(row_of("Working together", "races").needs.text == "Needs first: Divergence\u00a0✓, Blocks and SMs");
    CHECK_FALSE(row_of("Working together", "races").needs.are_met);
    finish("blocks-and-sms");
    CHECK(row_of("Working together", "races").needs.are_met);
    CHECK(window.shows("Ready Races"));
    for (const Lesson& lesson : lessons()) CHECK(window.shows(lesson.title));
}

TEST_CASE("a picture saves no progress, and a window says when it cannot", "[course]") {
    const OwnHome home;
    Session session = open_session(target_named("one-operation"), {.page = 5});
    apply(session, KeepProgress{});
    laid_out(*prepare_scene(session));
    CHECK(load_progress() == CourseProgress{});

    home.folder.write("data/warpchalk/progress.toml", "format = 99");
    SimulatedWindow window(target_named("one-operation"), {}, {}, KeepProgress{true});
    CHECK(window.comes_to_show("Your progress is not being saved"));
    CHECK(home.folder.read("data/warpchalk/progress.toml") == "format = 99");
}

TEST_CASE("a teacher's lesson joins the start screen while the window is open", "[course]") {
    const OwnHome home;
    SimulatedWindow window(target_named("one-operation"));
    home.folder.write("first/week-1/kernel.cu", "__global__ void rest() {}");
    home.folder.write("first/week-1/scenario.toml",
                      "title = 'Resting'\nchapter = 'Week one'\nneeds = ['thread']\n"
                      "launch = [{kernel = 'rest', grid = 1, block = 1}]");
    home.folder.write("first/week-2/scenario.toml", "titel = 'Slip'");
    window.press("Ctrl+H");
    CHECK(window.shows("Week one"));
    CHECK(window.shows("week-1 needs 'thread', and there is no such lesson. Did you mean 'threads'?"));
    const std::shared_ptr<const CourseModel> model = course_model(window.session());
    const auto open = [&](std::string_view heading) {
        window.submit(std::ranges::find(model->groups, heading, &CourseGroup::heading)->rows.at(0).open);
    };
    open("More lessons");
    CHECK_THAT(window.session().notice, Catch::Matchers::ContainsSubstring("Did you mean 'title'?"));
    open("Week one");
    CHECK(window.session().name() == "week-1");
    CHECK(course_model(window.session()) == nullptr);
}

TEST_CASE("every page, and its reply to a wrong guess, is legible at the desk", "[course][lesson-pictures]") {
    const Lesson lesson = GENERATE(from_range(lessons(lessons_folder())));
    Session session = open_session(target_named(lesson.name));
    const auto look = [&] {
        CAPTURE(lesson.name, session.page + 1, session.reveal.has_value());
        CHECK(session.failure.empty());
        const std::string problems = illegible_text(laid_out(*prepare_scene(session)).text);
        CAPTURE(problems);
        CHECK(problems.empty());
    };
    for (const Page& page : session.target.scenario->pages) {
        look();
        if (page.prediction) {
            const std::vector<Misconception>& wrong = page.prediction->misconceptions;
            apply(session, RevealAnswer{wrong.empty() ? "" : wrong.front().guess});
            look();
        }
        apply(session, TurnPage{1});
    }
}

TEST_CASE("with no target the program opens the first lesson, and later the start screen", "[course]") {
    const TemporaryFolder folder;
    {
        RealWindow first(folder, "");
        CHECK(first.shows("IDEA 1 OF 5"));
        first.press("r");
        CHECK(first.quit() == 0);
    }
    RealWindow second(folder, "");
    CHECK(second.comes_to_show("1 of 7 pages"));
}
