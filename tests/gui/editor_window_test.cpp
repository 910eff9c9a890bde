// Editing and debugging as a user does them: by keys and clicks.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gui/desktop/platform.hpp"
#include "gui/model/debugging/lane_table.hpp"
#include "gui/model/editing/source_model.hpp"
#include "gui/model/session/breakpoints.hpp"
#include "tests/gui/driver.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"
#include "tests/gui/user_data.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr std::string_view typed_kernel = "__global__ void fill(int* y) {\n  int i = threadIdx.x;\n  y[i] = i;\n}\n";

void write_typed_scenario(const TemporaryFolder& folder) {
    folder.write("own/kernel.cu", typed_kernel);
    folder.write("own/scenario.toml",
                 "buffer = [{name = 'y', size = 8, fill = 0}]\n"
                 "launch = [{kernel = 'fill', grid = 1, block = 8, args = ['y']}]\n");
}

}  // namespace

TEST_CASE("the real window edits, stops at a breakpoint, steps back, and keeps edits when it is killed",
          "[editor][window]") {
    const TemporaryFolder folder;
    write_typed_scenario(folder);
    {
        RealWindow window(folder, "view own");
        REQUIRE_THAT(window.title(), ContainsSubstring("1 access"));
        window.press("Ctrl+E Down Down End Enter");
        window.type("y[i] += j;");
        REQUIRE(window.comes_to_show("identifier \"j\" is undefined"));
        CHECK_THAT(window.title(), ContainsSubstring("1 access"));
        window.press("Left Backspace 5");
        REQUIRE(window.title_comes_to("3 accesses"));

        window.press("Esc");
        window.click("line 4");
        window.press("c");
        CHECK(window.shows("Breakpoint: warp 0 of block 0 has run line 4."));
        CHECK_THAT(window.title(), ContainsSubstring("access 3 of 3"));
        window.press("Left");
        CHECK_THAT(window.title(), ContainsSubstring("access 2 of 3"));
    }
    CHECK(folder.read("own/kernel.cu") == typed_kernel);

    RealWindow window(folder, "view own");
    CHECK(window.title_comes_to("3 accesses"));
    folder.write("own/kernel.cu", "// From another editor.\n" + std::string(typed_kernel));
    CHECK(window.comes_to_show("// From another editor."));
    window.press("Ctrl+S");
    CHECK(folder.read("own/kernel.cu") ==
          "// From another editor.\n__global__ void fill(int* y) {\n  int i = threadIdx.x;\n  y[i] = i;\n  y[i] += "
          "5;\n}\n");
}

TEST_CASE("the pointer and the clipboard edit, and the window's keys wait until editing is done", "[editor]") {
    const TemporaryFolder folder;
    write_typed_scenario(folder);
    SimulatedWindow window(load_target({folder.path() + "/own"}));
    window.click_text("threadIdx");
    window.press("Down Ctrl+C Ctrl+V Ctrl+V Ctrl+V Ctrl+Z");
    CHECK(window.title_comes_to("2 accesses"));
    window.type("// v2 é");
    CHECK(window.shows("// v2 é"));
    CHECK(!window.session().window.lane_table);
    CHECK(window.comes_to_show("expected a \"}\""));

    window.click("revert");
    CHECK(window.title_comes_to("1 access"));
    window.click("done");
    window.press("End v x");
    CHECK(window.shows("i 0 1 2 3 4 5 6 7"));
    CHECK(window.shows("PTX of fill"));
    window.click("lane 3");
    CHECK(window.session().followed == ThreadId{0, 3});
    window.press("v x");
    window.click_text("i = 3");
    CHECK(window.session().view == "origin");
    window.press("1");
    window.click("side 0");
    CHECK(window.session().view == "origin");
    CHECK(window.shows("y[3]"));
}

TEST_CASE("the source, the PTX, the lanes and the breakpoints are legible together", "[editor]") {
    Session session = session_at(GENERATE("coalescing", "tiled-matmul"), 2);
    toggle_line_breakpoint(session);
    toggle_thread_breakpoint(session);
    toggle_cell_breakpoint(session);
    REQUIRE(breakpoint_labels(session).size() == 3);
    toggle_lane_table(session);
    check_legible(session);
}

TEST_CASE("present mode brings the source out for editing, and its panels stay large enough", "[editor]") {
    const TemporaryFolder folder;
    write_typed_scenario(folder);
    SimulatedWindow window(load_target({folder.path() + "/own"}), {.step = 1, .present = true}, {1280, 720});
    window.press("v b Ctrl+E");
    window.type("y[0] = q; ");
    REQUIRE(window.comes_to_show("Error on line 3."));
    CHECK(window.shows("i 0 1 2 3 4 5 6 7"));
    for (const DrawnText& drawn : window.log().text) CHECK(drawn.pixels >= 20);
    window.press("Esc");
    CHECK(window.session().look.present);
    CHECK(!window.has_control("done"));
}

TEST_CASE("a breakpoint far down a long file leaves the source where it was scrolled to", "[editor]") {
    const TemporaryFolder folder;
    write_typed_scenario(folder);
    folder.write("own/kernel.cu", "__global__ void fill(int* y) {" + std::string(99, '\n') + "y[threadIdx.x] = 1; }");
    SimulatedWindow window(load_target({folder.path() + "/own"}));
    window.turn_wheel(window.place_of("line 5"), -100);
    window.click("line 99");
    CHECK(window.has_control("line 100"));
    CHECK(breakpoint_labels(window.session()).at(0).text == "line 100");
}
