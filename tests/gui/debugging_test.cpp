#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gui/model/debugging/lane_table.hpp"
#include "gui/model/debugging/ptx_listing.hpp"
#include "gui/model/session/breakpoints.hpp"
#include "gui/model/session/navigation.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "sim/inspect/variables.hpp"
#include "tests/gui/sessions.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr std::string_view debugged_kernel = R"(__global__ void walk(int* y, int n) {
  __shared__ int s[32];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  s[threadIdx.x] = i;
  // Only one thread gets to the write.
  if (i == n) {
    y[0] = -1;
  }
  int sum = 0;
  for (int k = 0; k < 4; ++k) {
    if (k > threadIdx.x)
      break;
    sum += k;
  }
  y[i] = sum + s[threadIdx.x];
}
)";

Session debugged_session(u32 blocks, const std::string& schedule = "round-robin") {
    const std::string toml = "schedule = '" + schedule +
                             "'\nbuffer = [{name = 'y', fill = 0, size = " + std::to_string(blocks * 32) +
                             "}]\nlaunch = [{kernel = 'walk', block = 32, grid = " + std::to_string(blocks) +
                             ", args = ['y', " + std::to_string(blocks * 32 - 40) + "]}]";
    return open_session({.scenario = std::make_shared<Scenario>(parse_scenario(toml, std::string(debugged_kernel)))});
}

ToggleBreakpoint on_line(u32 line) {
    return {SourceLine{"kernel.cu", line}};
}

std::vector<Position> stops_towards(Session& session, bool backwards) {
    std::vector<Position> stops;
    for (RunToBreakpoint{backwards}(session); session.notice.starts_with("Breakpoint");
         RunToBreakpoint{backwards}(session))
        stops.push_back(session.moment.position);
    return stops;
}

}  // namespace

TEST_CASE("running to breakpoints stops at the same steps in both directions as looking at every step", "[debugging]") {
    Session session = debugged_session(3, GENERATE("round-robin", "in-order", "shuffled"));
    const int kind = GENERATE(0, 1, 2, 3);
    const ThreadId thread{1, 2};
    const std::array<Breakpoint, 4> breakpoints{SourceLine{"kernel.cu", 13}, thread,
                                                WatchedCell{Space::global, 0, 0, 4},
                                                WatchedCell{Space::shared, 0, 8, 4, 2}};
    ToggleBreakpoint{breakpoints[kind]}(session);
    std::vector<Position> expected;
    Replay& replay = session.run->replay;
    replay.play({0, replay.end()}, [&](const Step& step, const WarpView&) {
        const auto touches = [&](Space space, u64 offset) {
            if (!step.access || step.access->space != space) return false;
            bool found = false;
            for (const u32 lane : Lanes{step.access->request.lanes})
                found = found || step.access->request.addresses[lane] == step.access->regions[lane]->begin + offset;
            return found;
        };
        const std::array stops{step.ends_line && step.where->line == 13, step.ends_line && takes_part(thread, step),
                               touches(Space::global, 0), touches(Space::shared, 8) && step.name.block == 2};
        if (stops[kind]) expected.push_back(step.position);
        return true;
    });
    REQUIRE(expected.size() >= 2);
    CHECK(stops_towards(session, false) == expected);
    CHECK(session.moment.position == replay.end());
    std::erase(expected, replay.end());
    std::ranges::reverse(expected);
    CHECK(stops_towards(session, true) == expected);
    CHECK(session.moment.position == 0);
}

TEST_CASE("a breakpoint is found far along a long run, and names its thread", "[debugging]") {
    Session session = debugged_session(2000);
    REQUIRE(session.run->replay.end() > 150'000);
    ToggleBreakpoint{WatchedCell{Space::global, 0, 0, 4, 0, "y[0]"}}(session);
    RunToBreakpoint{}(session);
    CHECK(session.notice == "Breakpoint: thread 0 of block 0 writes y[0].");
    RunToBreakpoint{}(session);
    CHECK(session.notice == "Breakpoint: thread 24 of block 1998 writes y[0].");
    CHECK(session.followed == ThreadId{1998, 24});

    clear_breakpoints(session);
    on_line(7)(session);
    ScrubTo{0}(session);
    CHECK(stops_towards(session, false).size() == 1);
    CHECK(stops_towards(session, true).size() == 1);
}

TEST_CASE("a line's breakpoint finds code, heeds the followed thread, and stops playing", "[debugging]") {
    Session session = debugged_session(2);
    on_line(5)(session);
    CHECK(breakpoint_labels(session).at(0).text == "line 6");
    on_line(5)(session);
    on_line(17)(session);
    CHECK(session.breakpoints.empty());
    CHECK_THAT(session.notice, ContainsSubstring("Line 17 is in no kernel"));

    on_line(12)(session);  // Threads 0, 1 and 2 of each block break, one at a time.
    CHECK(stops_towards(session, false).size() == 6);
    Follow{ThreadId{1, 2}}(session);
    toggle_only_followed(session);
    CHECK(stops_towards(session, true).size() == 1);

    Follow{}(session);
    toggle_play(session);
    for (int i = 0; i < 100 && session.playback.playing; ++i) advance(session, 1);
    CHECK(session.moment.step->where->line == 12);
}

TEST_CASE("the table has each lane's own values, those of idle lanes too", "[debugging]") {
    Session session = debugged_session(2);
    CHECK(lane_table(session).remark == "This warp has not started.");
    on_line(13)(session);
    Follow{ThreadId{1, 5}}(session);
    toggle_only_followed(session);
    for (int k = 0; k < 3; ++k) RunToBreakpoint{}(session);
    const LaneTable table = lane_table(session);
    CHECK(table.title == "block 1 · warp 0");
    CHECK(table.alike == "n = 24");
    const auto values = [&](const char* name) {
        const auto row = std::ranges::find(table.rows, name, &LaneRow::name);
        REQUIRE(row != table.rows.end());
        return std::vector(row->values.begin(), row->values.begin() + 4);
    };
    CHECK(values("i") == std::vector<std::string>{"32", "33", "34", "35"});
    CHECK(values("sum") == std::vector<std::string>{"0", "1", "3", "3"});
    CHECK(!table.lanes[1].active);
    CHECK(table.lanes[2].active);
    CHECK(table.lanes[5].chosen);

    session.run->replay.seek(table.lanes[5].position);
    const auto home = inspect::variable_home(session.run->replay.warp(), 5, "sum");
    REQUIRE(home);
    CHECK(home->text == "3");
    CHECK(home->slot);
}

TEST_CASE("the PTX listing points at the instruction that has just run", "[debugging]") {
    Session session = debugged_session(2);
    on_line(7)(session);
    RunToBreakpoint{}(session);
    while (!session.moment.accessed()) move_to(session, session.moment.position - 1);
    const PtxListing listing = ptx_listing(session);
    CHECK(listing.function == "walk");
    const auto row = std::ranges::find(*listing.rows, listing.current, &PtxRow::pc);
    REQUIRE(row != listing.rows->end());
    CHECK(row->text.starts_with("st.u32 [%rd"));
    CHECK(row->where.line == 7);
    CHECK(std::ranges::count(*listing.rows, no_pc, &PtxRow::pc) > 2);
}
