// Following a value, choosing which warp moves, and replaying a race.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "gui/desktop/platform.hpp"
#include "gui/model/debugging/turns.hpp"
#include "gui/model/debugging/value_highlights.hpp"
#include "gui/model/debugging/witnesses.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/views/origin_model.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "tests/gui/driver.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;

namespace {

constexpr const char* product_kernel = R"(__global__ void product(const int* a, const int* b, int* c) {
    __shared__ int ta[4][4], tb[4][4];
    int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 4 + ty, col = blockIdx.x * 4 + tx;
    int sum = 0;
    for (int base = 0; base < 8; base += 4) {
        ta[ty][tx] = a[row * 8 + base + tx];
        tb[ty][tx] = b[(base + ty) * 8 + col];
        __syncthreads();
        for (int k = 0; k < 4; ++k) sum += ta[ty][k] * tb[k][tx];
        __syncthreads();
    }
    c[row * 8 + col] = sum;
})";
constexpr const char* product_scenario = R"(
    buffer = [{name = "a", size = [8, 8], fill = "i"}, {name = "b", size = [8, 8], fill = 1}, {name = "c", size = [8, 8]}]
    launch = [{kernel = "product", grid = [2, 2], block = [4, 4], args = ["a", "b", "c"]}])";

Target flow_target(const char* kernel, const char* toml) {
    return {.scenario = std::make_shared<Scenario>(parse_scenario(toml, kernel))};
}

// Two blocks of one thread each add 1, with no atomic.
Target lost_update_target() {
    Target target = flow_target("__global__ void count(int* total) {\n int seen = *total;\n *total = seen + 1;\n}",
                                R"(buffer = [{name = "total", size = 1, fill = 0}]
                                   launch = [{kernel = "count", grid = 2, block = 1, args = ["total"]}])");
    target.settings.schedule = Schedule::in_order;
    return target;
}

Address buffer_start(const Session& session, u32 buffer) {
    return session.run->replay.allocations().at(buffer).address;
}

int final_total(const Session& session) {
    Replay& replay = session.run->replay;
    replay.seek(replay.end());
    int total = -1;
    replay.read(buffer_start(session, 0), std::as_writable_bytes(std::span(&total, 1)));
    return total;
}

}  // namespace

TEST_CASE("a cell of a product lights its row and its column, and can be walked back", "[flow]") {
    Session session = open_session(flow_target(product_kernel, product_scenario));
    apply(session, ScrubTo{1});
    const FollowCell follow{buffer_start(session, 2) + 4 * (5 * 8 + 2)};
    apply(session, follow);
    const auto lights = value_highlights(session);
    REQUIRE(lights);
    CHECK(lights->caption == "c[42] = 348 comes from 8 cells of a and 8 cells of b, through 7 threads.");
    const auto light_at = [&](Address address) {
        const auto cell = std::ranges::find(lights->cells, address, &LitCell::address);
        return cell == lights->cells.end() ? Light::none : cell->light;
    };
    for (u64 i = 0; i < 64; ++i) {
        CHECK((light_at(buffer_start(session, 0) + 4 * i) == Light::source) == (i / 8 == 5));
        CHECK((light_at(buffer_start(session, 1) + 4 * i) == Light::source) == (i % 8 == 2));
    }
    CHECK(light_at(follow.address) == Light::followed);
    CHECK(lights->threads.contains({0, {2, 6}}));
    CHECK_FALSE(lights->threads.contains({0, {2, 0}}));
    CHECK(lights->threads.begin()->second.block == 2);

    const OriginModel model = origin_model(session);
    REQUIRE(model.maps.size() == 3);
    CHECK(model.maps[0].lit.front() == LitArray::Bin{5, 0});
    CHECK(model.maps[1].lit.back() == LitArray::Bin{7, 2});
    const std::vector<ValueLevel> levels = value_levels(model.shown.trail, 5, 8);
    REQUIRE(levels.size() == 3);
    REQUIRE(levels[1].chips.size() == 6);
    CHECK(levels[1].folded_after == 10);

    apply(session, WalkTo{levels[1].chips[5].path});
    CHECK(origin_model(session).caption ==
          "ta[1][1] = 45 was written by thread (1, 1) of block (0, 1) at line 6, from a[45].");
    CHECK(session.moment.step->where->line == 6);
    CHECK(session.moment.chosen == ThreadId{2, 5});
    CHECK(value_highlights(session)->cells.size() == 2);

    apply(session, WalkTo{});
    apply(session, follow);
    CHECK_FALSE(value_highlights(session));
    apply(session, FollowVariable{"sum", {2, 6}, session.moment.position});
    CHECK(origin_model(session).summary == "sum = 348 comes from 8 cells of a and 8 cells of b, through 7 threads.");
    apply(session, ChangeSettings{{.build = Build::optimised}});
    CHECK_FALSE(value_highlights(session));
}

TEST_CASE("managed memory is credited to whoever changed it", "[flow]") {
    const testing::TemporaryFolder folder;
    Session session = open_session(load_target({folder.write("managed.cu", R"(
        __managed__ int scale = 3;
        __global__ void triple(int* y) { y[threadIdx.x] *= scale; }
        int main() {
            int* y;
            cudaMallocManaged(&y, 2 * sizeof(int));
            y[0] = y[1] = 1;
            triple<<<1, 2>>>(y);
            cudaDeviceSynchronize();
            y[0] = 5;
            triple<<<1, 2>>>(y);
        })")}));
    apply(session, ScrubTo{1});
    using Maker = TracedValue::Maker;
    const auto makers_of_sources = [&](u64 element) {
        apply(session, FollowCell{buffer_start(session, 1) + 4 * element});
        const ValueRef value = session.held_value.trail.at(0).value();
        std::set<Maker> makers;
        for (const ValueLink& link : value->sources) makers.insert(value.source(link)->maker);
        return makers;
    };
    CHECK(makers_of_sources(0) == std::set{Maker::host, Maker::initialiser});
    CHECK(makers_of_sources(1) == std::set{Maker::thread, Maker::initialiser});
}

TEST_CASE("the Origin view and the strips are legible", "[flow]") {
    Session session = open_session(flow_target(product_kernel, product_scenario), {.view = "origin"});
    for (const Command& command : Commands{toggle_choosing_turns, ScrubTo{1}, WalkValues{}, WalkValues{}}) {
        apply(session, command);
        testing::check_legible(session);
        testing::check_presentable(session);
    }
    Session race = open_session(lost_update_target(), {.finding = 1});
    testing::check_legible(race);
    apply(race, ShowWitness{});
    testing::check_legible(race);
    testing::check_presentable(race);
}

TEST_CASE("choosing who moves loses an update, and stepping back keeps the choice", "[flow]") {
    testing::SimulatedWindow window(lost_update_target());
    REQUIRE(final_total(window.session()) == 2);
    window.press("u 1");
    CHECK(window.session().moment.accessed());
    window.click("warp to move 1");
    CHECK(window.session().moment.warp == WarpId{1, 0});
    CHECK(window.session().moment.step->where->line == 2);
    CHECK(final_total(window.session()) == 1);
    window.press("Left Right");
    CHECK(window.session().moment.warp == WarpId{1, 0});

    window.press("2 2 2");
    CHECK(window.shows("That warp cannot move now."));
    window.press("Home Right 1");
    CHECK(window.session().settings.turns.size() == 2);
    CHECK(final_total(window.session()) == 2);
    window.press("0");
    CHECK(window.session().settings.turns.empty());
}

TEST_CASE("a race's two witnesses leave different values", "[flow]") {
    testing::SimulatedWindow window(lost_update_target(), {.finding = 1});
    window.click("make it happen");
    CHECK(window.shows("in-order total[0] = 2"));
    CHECK(window.shows("round-robin total[0] = 1"));
    CHECK(final_total(window.session()) == 1);
    CHECK(value_highlights(window.session())->caption ==
          "total[0] = 1 comes from the earlier total[0], through 1 thread.");
    window.press("Home");
    CHECK(window.shows("at this step 0"));
    window.press("j");
    CHECK(final_total(window.session()) == 2);
    CHECK(value_highlights(window.session())->threads.size() == 2);
    window.press("j J");
    CHECK(window.session().settings.schedule == Schedule::in_order);
    CHECK_FALSE(witnesses_model(window.session()));

    Session innocent = open_session(flow_target(product_kernel, product_scenario));
    apply(innocent, ShowWitness{});
    CHECK(innocent.notice == "This run has no race, so there is none to replay.");
}

TEST_CASE("the real window follows a value back to its input", "[flow][window]") {
    const testing::TemporaryFolder folder;
    folder.write("product/kernel.cu", product_kernel);
    folder.write("product/scenario.toml", product_scenario);
    testing::RealWindow window(folder, "view ./product");
    window.press("End y");
    CHECK(window.shows("c[53] = 412 was written by thread (1, 2) of block (1, 1) at line 12"));
    window.press("Up Right");
    CHECK(window.shows("ta[2][1] = 49 was written by thread (1, 2)"));
    window.click_text("55");
    window.press("Up");
    CHECK(window.shows("a[55] = 55 is an input"));
    window.press("Down Down y");
    CHECK(window.title().find("Threads") != std::string::npos);
    CHECK(window.quit() == 0);
}

TEST_CASE("launches are counted from 1, and an overwritten source is called the earlier", "[flow]") {
    const Session session = open_session(flow_target("__global__ void bump(int* n) {\n n[0] += 1;\n}",
                                                     R"(buffer = [{name = "n", size = 1, fill = 0}]
                                    launch = [{kernel = "bump", grid = 1, block = 1, args = ["n"]},
                                              {kernel = "bump", grid = 1, block = 1, args = ["n"]}])"),
                                         {.step = 4});
    CHECK(origin_model(session).caption ==
          "n[0] = 2 was written by thread 0 in launch 2 (bump) at line 2, from the earlier n[0].");
}

TEST_CASE("a lone value is drawn large, and can be clicked where it is drawn", "[flow]") {
    testing::SimulatedWindow window(testing::target_named("threads"), {.view = "origin", .step = 2});
    const auto chip = std::ranges::find(window.log().controls, "value 1", &DrawnControl::id);
    REQUIRE(chip != window.log().controls.end());
    CHECK(chip->rect.h > 90);
    window.click("value 1");
    CHECK(window.shows("is an input"));
}
