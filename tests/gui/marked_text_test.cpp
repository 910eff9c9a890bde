#include "gui/draw/marked_text.hpp"

#include <catch2/catch_test_macros.hpp>

#include "tests/gui/driver.hpp"
#include "tests/gui/sessions.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

TEST_CASE("only backticks that pair up on a line mark code", "[prose]") {
    const Prose prose = read_prose("Write `i < n`, not `this\none");
    CHECK(prose.text == "Write i < n, not `this\none");
    CHECK(prose.text.substr(prose.code.at(0).begin, prose.code.at(0).end - prose.code.at(0).begin) == "i < n");
    CHECK(read_prose("a `b\nc` d").text == "a `b\nc` d");
}

TEST_CASE("a finding's advice shows its code without backticks", "[prose]") {
    const SimulatedWindow window(target_named("threads", {"bounds_check=false"}), {.finding = 1});
    CHECK(window.shows("with a guard: if (i <"));
    CHECK_FALSE(window.shows("`"));
}
