#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "gui/model/session/host_stepping.hpp"
#include "gui/model/views/host_model.hpp"
#include "tests/gui/sessions.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

TEST_CASE("a library's call is a step that reads and writes arrays", "[host]") {
    Target target;
    target.program = WholeProgram{.files = {WARPCHALK_SOURCE_DIR "/tests/gui/programs/library.cu"}};
    Session session = open_session(target, {.view = "host"});
    move_to_host_step(session, static_cast<s64>(host_step_with(session, "cublasSetVector")));
    CHECK(host_model(session).caption ==
          "cublasSetVector copies 16 bytes from h_x to d_x, over the bus to the device.");

    move_to_host_step(session, static_cast<s64>(host_step_with(session, "cublasScopy")));
    const HostModel model = host_model(session);
    CHECK(model.caption == "cublasScopy runs on the device. It reads d_x, and writes d_y.");
    const auto result = std::ranges::find(model.device.cards, "d_y", &ArrayCard::name);
    REQUIRE(result != model.device.cards.end());
    CHECK(result->tag == "written");
    CHECK(result->cells.at(0).value == "4");
}
