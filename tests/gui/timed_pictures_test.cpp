// What the lessons on speed need of the views: the CPU's row, a large run's output, and an SM close up.
#include <catch2/catch_test_macros.hpp>

#include "gui/model/session/setup.hpp"
#include "gui/model/threads/sm_picture.hpp"
#include "gui/model/timing/time_axis.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

namespace {

bool scene_shows(const Session& session, std::string_view words) {
    return std::ranges::any_of(laid_out(*prepare_scene(session)).text,
                               [&](const DrawnText& drawn) { return drawn.text.find(words) != std::string::npos; });
}

}  // namespace

TEST_CASE("the time axis shows a launch return before its kernel ends, and a wait last until then",
          "[timed pictures]") {
    Session session = open_session(target_named("measuring"), {.page = 2});
    TimeAxis axis = time_axis(session);
    REQUIRE(axis.bars.size() == 1);  // The warm-up came before a wait.
    REQUIRE(axis.calls.size() == 1);
    CHECK(axis.calls[0].to < axis.bars[0].from);
    CHECK(axis.size == "n = 16000000");
    apply(session, RevealAnswer{});
    axis = time_axis(session);
    CHECK(axis.calls.back().name == "cudaDeviceSynchronize");
    CHECK(axis.calls.back().to == axis.bars[0].to);
    const std::string printed = axis.timing.run->output;
    CHECK(scene_shows(session, printed.substr(0, printed.size() - 1)));
    session.show["axis"] = "on";
    CHECK(time_axis(session).bars.size() == 3);
}

TEST_CASE("estimates that were made ahead need no large run", "[timed pictures]") {
    Session session = open_session(target_named("measuring"), {.page = 2});
    Platform site = *session.platform;
    site.toolchain.record = [](auto&, auto&, const auto&) -> std::shared_ptr<const Recording> {
        throw NoCompiler("none");
    };
    session.platform = &site;
    CHECK(time_axis(session).bars.size() == 1);
    site.toolchain.timed_ahead = nullptr;
    session.show["timed"] = "n=1024";
    CHECK(time_axis(session).timing.absence.ends_with("none"));
}

TEST_CASE("close up, an SM has its places for warps and its registers", "[timed pictures]") {
    Session session = open_session(target_named("occupancy"), {.page = 2});
    CHECK(sm_picture(session).resident == 1);
    apply(session, RevealAnswer{});
    CHECK(scene_shows(session, "32 of its 64 places"));
    CHECK(sm_picture(session).limits.back().binding);
    session.show["sms"] = "all";
    CHECK_FALSE(scene_shows(session, "of its 64 places"));
}

TEST_CASE("the overview of a small grid shows the SMs that it leaves idle", "[timed pictures]") {
    Session session = open_session(target_named("coarsening"), {.page = 5});
    apply(session, RevealAnswer{});
    CHECK(scene_shows(session, "36 blocks for 132 SMs"));
}
