// Which arrays have the stage, what the reader does to them, and what must stand out in them.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/session/side_by_side.hpp"
#include "gui/model/threads/threads_commands.hpp"
#include "gui/model/threads/threads_model.hpp"
#include "sim/base/error.hpp"
#include "tests/gui/driver.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"
#include "tests/support/environment.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

namespace {

Target staged(const std::string& kernel, const std::string& toml) {
    return {.recording = std::make_shared<Recording>(record_inline(kernel, toml))};
}

Session staged_at_end(const Target& target, const ViewOptions& show) {
    Session session = open_session(target, {.show = show});
    apply(session, ScrubTo{1});
    return session;
}

ArrayMap staged_array(const Session& session, const std::string& name) {
    const std::vector<ArrayMap> maps = std::get<MapPicture>(threads_model(session).picture).arrays.maps;
    const auto found = std::ranges::find(maps, name, [](const ArrayMap& map) { return map.shown.name; });
    REQUIRE(found != maps.end());
    return *found;
}

// Three stages, of which the second is a loop, over six matrices.
const Target& three_stages() {
    static const Target target = staged(R"(
        __global__ void k(const float* a, float* b, const float* c, const float* d, float* e, float* f) {
            int i = threadIdx.y * 128 + threadIdx.x;
            b[i] = a[i];
            __syncthreads();
            for (int t = 0; t < 3; ++t) {
                float x = c[i + t];
                e[i] = x + d[i];
            }
            __syncthreads();
            f[i] = 1;
        })",
                                        R"(
        buffer = [{name = "a", size = [128, 128]}, {name = "b", size = [128, 128]}, {name = "c", size = [128, 128]},
                  {name = "d", size = [128, 128]}, {name = "e", size = [128, 128]}, {name = "f", size = [128, 128]}]
        launch = [{kernel = "k", grid = 1, block = [16, 2], args = ["a", "b", "c", "d", "e", "f"]}])");
    return target;
}

// Panels glide to their new places.
void wait_for_panels(SimulatedWindow& window) {
    for (int round = 0; round < 25; ++round) window.settle();
}

const ViewOptions wide_128{{"width", "128"}};

}  // namespace

TEST_CASE("the arrays of the line and its loop have the stage, and the rest are chips", "[stage]") {
    SimulatedWindow window(three_stages(), {.step = 6, .show = wide_128});
    std::string needs;
    for (const char* name : {"a", "b", "c", "d", "e", "f"})
        needs += "Ll.h"[static_cast<int>(staged_array(window.session(), name).shown.need)];
    CHECK(needs == "..Lll.");
    for (const std::string name : {"a", "b", "f"}) CHECK(window.has_control("chip " + name));
    for (const std::string name : {"c", "d", "e"}) CHECK(window.has_control("array " + name));

    window.click("chip f");
    wait_for_panels(window);
    window.click("array d");
    window.click("item Hide");
    wait_for_panels(window);
    CHECK(window.has_control("array f"));
    CHECK(window.has_control("chip d"));
    window.drag(window.place_of("array f"), window.place_of("cells of array c 0"));
    CHECK(window.session().show.at("order").find("f, c") != std::string::npos);
    CHECK(window.session().show.at("pin") == "f");
    CHECK(window.session().show.at("hide") == "d");
    window.press("A");
    CHECK(window.session().show.empty());
    window.submit(SetShown{"pin", "g"});
    CHECK(window.shows("not here: g"));
}

TEST_CASE("an array is zoomed and panned by wheel, drag and keys", "[stage]") {
    SimulatedWindow window(three_stages(), {.step = 6, .show = wide_128});
    const auto part = [&] { return staged_array(window.session(), "c").window; };
    REQUIRE(part().columns == 32);
    const Point middle = window.place_of("cells of array c 0");
    window.turn_wheel(middle, 1);
    CHECK(part().columns == 16);
    const CellWindow before = part();
    window.drag(window.place_of("cells of array c 0"), {middle.x - 90, middle.y});
    CHECK(part().first_column > before.first_column);
    CHECK(window.session().held_value.trail.empty());

    for (int tabs = 0; !window.has_focus("array c"); ++tabs) {
        REQUIRE(tabs < 60);
        window.press("Tab");
    }
    const CellWindow dragged = part();
    window.press("Down");
    CHECK(part().first_row == dragged.first_row + 4);
    for (int i = 0; i < 3; ++i) window.press("-");
    CHECK(part().whole());
    window.press("0");
    CHECK(window.session().show == wide_128);
}

TEST_CASE("each element is in one cell of a window or in none, at any zoom", "[stage]") {
    const ArrayForm form = GENERATE(ArrayForm{9001}, ArrayForm{90 * 101 - 7, 101}, ArrayForm{20 * 21 * 22, 22, 21},
                                    ArrayForm{u64{3} * 120 * 30, u64{3} * 120, 0, 3});
    CellWindow window = whole_window(form);
    REQUIRE(window.whole());
    const u64 pivot = form.count * 2 / 3;
    for (int step = 0; step < 5; ++step) {
        std::vector<u64> sizes(window.size());
        u64 misplaced = 0;
        for (u64 element = 0; element < form.count; ++element) {
            const std::optional<u64> cell = window.cell(element);
            if (cell && sizes.at(*cell)++ == 0 && window.element(*cell) != element) ++misplaced;
            if (!cell && step == 0) ++misplaced;
        }
        CHECK(misplaced == 0);
        CHECK(std::ranges::max(sizes) == window.fold());
        CHECK(window.cell(pivot));
        window = window_at(form, zoomed(form, window, true, pivot));
    }
    CHECK(window.fold() == std::max<u64>(1, form.channels));
}

TEST_CASE("one NaN, infinity or unwritten element stands out at any zoom", "[stage]") {
    static const Target target = staged(R"(
        __global__ void k(float* y) {
            int x = blockIdx.x * 16 + threadIdx.x, r = blockIdx.y * 16 + threadIdx.y, i = r * 272 + x;
            if (i != 5000) y[i] = __int_as_float(i == 21075 ? 0x7fc00000 : i == 70001 ? 0xff800000 : 0x7e000000);
        })",
                                        R"(
        buffer = [{name = "y", size = 73984}]
        launch = [{kernel = "k", grid = [17, 17], block = [16, 16], args = ["y"]}])");
    Session session = staged_at_end(target, {{"zoom", "grid"}});
    const auto badges = [&] {
        std::string text;
        for (const OddCount& odd : staged_array(session, "y").shown.odd)
            text += odd_count_text(odd) + "@" + std::to_string(odd.first) + " ";
        return text;
    };
    std::vector<u64> marked;
    for (const Cell& cell : staged_array(session, "y").cells) {
        if (cell.odd != Oddity::none) marked.push_back(cell.odd_element);
    }
    CHECK(marked == std::vector<u64>{5000, 21075, 70001});
    for (const float zoom : {0.0F, 1.0F, 2.0F, 3.0F}) {
        apply(session, ZoomTo{zoom});
        CHECK(badges() == "1 NaN@21075 1 inf@70001 1 unwritten@5000 ");
        check_presentable(session);
    }
    apply(session, ScrubTo{0.6});
    CHECK(badges() == "1 NaN@21075 ");
    apply(session, ScrubTo{0.05});
    CHECK(badges().empty());
}

TEST_CASE("an image has its own colours, and a volume its layers", "[stage]") {
    static const Target target = staged(R"(
        __global__ void k(unsigned char* rgb) {
            __shared__ int cube[3][4][8];
            int x = threadIdx.x, y = threadIdx.y;
            for (int z = 0; z < 3; ++z) cube[z][y][x] = 100 * z + 10 * y + x;
            for (int c = 0; c < 3; ++c) rgb[3 * (y * 8 + x) + c] = cube[c][y][x];
        })",
                                        R"(
        buffer = [{name = "rgb", type = "unsigned char", size = 96}]
        launch = [{kernel = "k", grid = 1, block = [8, 4], args = ["rgb"]}])");
    Session session = staged_at_end(target, {{"image", "rgb=3"}, {"width", "rgb=24"}});
    const ArrayMap image = staged_array(session, "rgb");
    REQUIRE(image.cells.size() == 32);
    CHECK(image.cells[8 + 2].tint.hue == (12U << 16 | 112U << 8 | 212U));
    const ArrayMap cube = staged_array(session, "cube");
    CHECK(cube.window.layers == 3);
    CHECK(cube.cells.at(2 * 32 + 8 + 5).value == "215");
    CHECK(std::ranges::count(laid_out(*prepare_scene(session)).text, "layer 2", &DrawnText::text) == 1);
    check_legible(session);
    apply(session, SetShown{"height", "cube=6"});
    CHECK(staged_array(session, "cube").window.layers == 2);
    CHECK_THROWS_AS(check_show({{"image", "rgb=5"}}), InputError);
}

TEST_CASE("a tile and its halo are marked, and can be read side by side from afar", "[stage]") {
    Session session = open_session(target_named("./patch"), {.show = {{"zoom", "block"}}, .present = true});
    apply(session, toggle_side_by_side);
    apply(session, SetKnob{"ACROSS", "2"});
    apply(session, ScrubTo{0.3});
    apply(session, Follow{ThreadId{0, 5}});
    const ArrayMap source = staged_array(session, "in");
    std::string sketch;
    for (const Cell& cell : std::span(source.cells).subspan(24, 24)) sketch += ".oh"[static_cast<int>(cell.tile)];
    CHECK(sketch == "oooooooohhhhhhhh........");
    check_presentable(session);
    // Each of the 64 inputs on each side has its value, in 20 pixels or more.
    CHECK(std::ranges::count(laid_out(*prepare_scene(session)).text, "7", &DrawnText::text) >= 128);
}

TEST_CASE("on a narrow side, only the followed block's copy of a shared array is drawn", "[stage]") {
    Session session = open_session(target_named("./patch"), {.show = {{"zoom", "grid"}}, .present = true});
    apply(session, ScrubTo{0.3});
    apply(session, toggle_side_by_side);
    CHECK(std::ranges::count(laid_out(*prepare_scene(session)).text, "patch", &DrawnText::text) == 2);
    check_presentable(session);
}

TEST_CASE("panes are resized by dragging and by keys, and the next window remembers", "[stage]") {
    const TemporaryFolder folder;
    const TemporaryVariable settings("XDG_CONFIG_HOME", folder.path());
    Point moved;
    {
        SimulatedWindow window(target_named("saxpy"));
        const Point from = window.place_of("source divider");
        window.drag(from, {from.x + 150, from.y});
        moved = window.place_of("source divider");
        CHECK(std::abs(moved.x - from.x - 150) < 2);
        const float height = window.place_of("thread divider").y;
        window.press("Shift+Tab");
        REQUIRE(window.has_focus("thread divider"));
        window.press("Up");
        CHECK(std::abs(window.place_of("thread divider").y - height + 20) < 2);
        window.press("Enter");
        CHECK(window.place_of("thread divider").y == height);
    }
    CHECK(SimulatedWindow(target_named("saxpy")).place_of("source divider").x == moved.x);
}
