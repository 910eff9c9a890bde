#include "gui/model/session/side_by_side.hpp"

#include <catch2/catch_test_macros.hpp>

#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "sim/base/error.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

TEST_CASE("a kept run stays while a knob changes the other", "[side-by-side]") {
    Session session = session_at("coalescing", 1, {"stride=1"});
    CHECK(!session_beside(session));
    apply(session, toggle_side_by_side);
    apply(session, SetKnob{"stride", "32"});
    apply(session, ShowView{"memory"});
    CHECK(side_labels(session) == std::array<std::string, 2>{"stride: 32", "stride: 1"});
    CHECK(session.moment.step->access->cost.transactions == 32);
    CHECK(session_beside(session)->moment.step->access->cost.transactions == 4);
    check_legible(session);

    apply(session, step_forward);
    CHECK(session_beside(session)->moment.step->name == session.moment.step->name);
    apply(session, swap_sides);
    CHECK(side_labels(session)[0] == "stride: 1");
    apply(session, toggle_side_by_side);
    CHECK(!session_beside(session));
}

TEST_CASE("runs of different lengths show one warp at one line, and end together", "[side-by-side]") {
    Session session = open_session(target_named("saxpy", {"n=100"}), {.step = 0, .beside = {{"n", s64{300}}}});
    CHECK(session_beside(session)->moment.position == 0);
    for (u64 step = 0; step < session.run->replay.count(Unit::access); ++step) {
        apply(session, step_forward);
        const Step other = *session_beside(session)->moment.step;
        CHECK(other.name.block == session.moment.step->name.block);
        CHECK(other.name.warp == session.moment.step->name.warp);
        CHECK(other.pc == session.moment.step->pc);
    }
    apply(session, ScrubTo{1});
    const Session other = *session_beside(session);
    CHECK(other.moment.position == other.run->replay.end());
    // Two loads and a store of 13 sectors, and of 38.
    CHECK(side_totals(session)[0].starts_with("In all: 39 sectors"));
    CHECK(side_totals(session)[1].starts_with("In all: 114 sectors"));
}

TEST_CASE("a page opens a second run, and another closes it", "[side-by-side]") {
    Session session = open_session(target_named("reduction"), {.page = 3});
    const Session other = session_beside(session).value();
    CHECK(side_labels(session) == std::array<std::string, 2>{"version: 2", "version: 1"});
    CHECK(other.moment.step->where->line == session.moment.step->where->line);
    CHECK(other.moment.warp == session.moment.warp);
    CHECK(side_totals(session)[0].empty());  // The page's question is open.
    apply(session, TurnPage{-1});
    CHECK(!session_beside(session));
}
