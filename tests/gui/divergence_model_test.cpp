#include "gui/model/views/divergence_model.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gui/model/session/navigation.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

const DivergenceRow& row_of_line(const DivergenceModel& model, const std::string& line) {
    const auto row = std::ranges::find(model.rows, line, &DivergenceRow::number);
    REQUIRE(row != model.rows.end());
    return *row;
}

u64 rows_that_split(const DivergenceModel& model) {
    return static_cast<u64>(std::ranges::count(model.rows, "splits", &DivergenceRow::note));
}

}  // namespace

TEST_CASE("even and odd lanes part, take turns and rejoin, in a warp of any size", "[divergence]") {
    const auto [machine, lanes] = GENERATE(table<std::string, u32>({{"chalkboard", 4}, {"h100", 32}, {"wave64", 64}}));
    Session session = session_at("branches", 0, {"trips=5"}, machine);
    session.view = "divergence";
    apply(session, go_to_next_split);
    const DivergenceModel model = divergence_model(session);
    const LaneMask even = 0x5555'5555'5555'5555 & first_lanes(lanes);
    CHECK(model.caption == "Warp 0 splits: t / width % 2 == 0 is true for " + counted(lanes / 2, "lane") +
                               " and false for " + std::to_string(lanes / 2) + ".");
    CHECK(model.rows.at(model.current.value()).code == "if (t / width % 2 == 0) {");
    CHECK(row_of_line(model, "5").lanes.active == even);
    CHECK(row_of_line(model, "7").lanes.active == even << 1);
    CHECK(row_of_line(model, "9").lanes.depth == 2);
    CHECK(lane_count(row_of_line(model, "9").lanes.active) == lanes / 4);
    CHECK(row_of_line(model, "11").note == "rejoin");
    CHECK(row_of_line(model, "11").lanes.depth == 0);
    CHECK(row_of_line(model, "11").future);
    CHECK(rows_that_split(model) == 2);
    check_legible(session);
    check_presentable(session);
}

TEST_CASE("a condition that whole warps agree on splits none", "[divergence]") {
    const DivergenceModel model = divergence_model(session_at("branches", 1, {"width=32", "trips=5"}));
    CHECK(rows_that_split(model) == 0);
    CHECK(model.summary == "this warp: no split · lanes 100% busy");
}

TEST_CASE("when one side of a split returns, the other is still that side", "[divergence]") {
    Session session = session_at("reverse", 1, {"barrier=false"});
    apply(session, GoToWarp{{0, 2}});
    const DivergenceModel model = divergence_model(session);
    CHECK(row_of_line(model, "7").lanes.active == first_lanes(26));
    CHECK(row_of_line(model, "7").lanes.depth == 1);
}

TEST_CASE("warps wait at a barrier until the last one comes", "[divergence]") {
    Session session = session_at("branches", 0, {"trips=0"});
    session.unit = Unit::line;
    std::vector<std::string> waiters;
    while (session.moment.position < session.run->replay.end()) {
        apply(session, step_forward);
        if (session.moment.step->kind != OpKind::barrier) continue;
        const DivergenceModel model = divergence_model(session);
        waiters.push_back(model.waiters);
        CHECK_THAT(model.caption, ContainsSubstring(waiters.size() < 4 ? "waits at the barrier" : "is the last"));
    }
    CHECK(waiters == std::vector<std::string>{"1 of 4 warps waits at the barrier on line 12",
                                              "2 of 4 warps wait at the barrier on line 12",
                                              "3 of 4 warps wait at the barrier on line 12", ""});
}

TEST_CASE("a long loop is folded, but for the trip that is being run", "[divergence]") {
    Session session = session_at("branches", 1, {"threads=32", "trips=100"});
    const auto folds = [&] {
        std::vector<std::string> notes;
        for (const DivergenceRow& row : divergence_model(session).rows) {
            if (!row.shares.empty()) notes.push_back(row.code);
        }
        return notes;
    };
    CHECK(folds() == std::vector<std::string>{"lines 13 to 14, 99 more times"});

    session.unit = Unit::line;
    apply(session, ScrubTo{0.5});
    const DivergenceModel model = divergence_model(session);
    CHECK(folds().size() == 2);
    CHECK(model.rows.size() < 20);
    CHECK(model.rows.at(model.current.value()).number == std::to_string(session.moment.step->where->line));
}

TEST_CASE("a fold shows how much of it each lane ran", "[divergence]") {
    const DivergenceModel model = divergence_model(session_at("branches", 1, {"threads=32", "trips=0", "uneven=1"}));
    const auto fold = std::ranges::find_if(model.rows, [](const DivergenceRow& row) { return !row.shares.empty(); });
    REQUIRE(fold != model.rows.end());
    CHECK(std::ranges::is_sorted(fold->shares));
    CHECK(fold->shares.front() == 0);
    CHECK(fold->shares.back() == 1);
    CHECK(row_of_line(model, "15").note == "rejoin");
}
