#include "gui/model/course/guess.hpp"

#include <catch2/catch_test_macros.hpp>

#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "tests/gui/driver.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

TEST_CASE("nothing in the window gives an access away until the guess is made", "[guess]") {
    SimulatedWindow window(target_named("particles"), {.view = "memory", .step = 1});
    const auto gives_away = [&] {
        return window.shows("% used") || window.shows("uncoalesced") || window.shows("30 sectors");
    };
    REQUIRE(gives_away());
    window.press("w");
    CHECK(window.shows("Warp 0 is about to read p[order[i]].vx."));
    CHECK(window.shows("How many sectors move?"));
    CHECK_FALSE(gives_away());
    check_legible(window.session());
    check_presentable(window.session());

    window.press("4 5 Backspace Enter");
    CHECK(window.shows("Not 4: the answer is 30 sectors."));
    CHECK(window.shows("% used"));
    check_presentable(window.session());

    window.press("w");
    window.click("guess 4");
    CHECK(window.shows("Right: 4 sectors."));
}

TEST_CASE("a question stays open while a knob is turned, and is marked by the new run", "[guess]") {
    Session session = session_at("bank-conflicts", 32, {"stride=1"});
    apply(session, AskForGuess{});
    CHECK(guess_question(session).value().question == "How many passes does it take?");
    apply(session, SetKnob{"stride", "8"});
    CHECK(session.withholding());
    apply(session, RevealGuess{8});
    CHECK(guess_verdict(session).value().text == "Right: 8 passes.");
    apply(session, step_forward);
    CHECK_FALSE(guess_verdict(session));
}

TEST_CASE("lanes can be guessed one by one", "[guess]") {
    Session session = session_at("branches", 0, {"trips=0", "threads=4"}, "chalkboard");
    apply(session, AskForGuess{GuessTopic::lanes});
    CHECK(guess_question(session).value().caption == "Warp 0 is about to test t / width % 2 == 0.");
    const auto verdict_on = [&](std::initializer_list<u32> lanes) {
        Session copy = session;
        for (const u32 lane : lanes) apply(copy, PickGuessedLane{lane});
        apply(copy, RevealGuess{});
        CHECK(copy.view == "divergence");
        return guess_verdict(copy).value().text;
    };
    CHECK(verdict_on({0, 2}) == "Right: 2 lanes (lanes 0 and 2).");
    CHECK(verdict_on({0, 1}) == "The right number, but other lanes: lanes 0 and 2.");
    CHECK(verdict_on({}) == "The answer is 2 lanes (lanes 0 and 2).");

    apply(session, drop_guess);
    CHECK_FALSE(session.withholding());
    apply(session, ScrubTo{1});
    apply(session, AskForGuess{});
    CHECK(session.notice == "There is no later access to ask about.");
}
