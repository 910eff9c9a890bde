#include "gui/model/views/finding_picture.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gui/model/session/navigation.hpp"
#include "sim/base/error.hpp"
#include "tests/gui/sessions.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

TEST_CASE("a race is drawn with both of its accesses, until the user moves on", "[finding]") {
    Session session = session_at("reverse", 0, {"barrier=false"});
    CHECK_FALSE(race_picture(session));
    apply(session, GoToFinding{0});
    const std::optional<RacePicture> race = race_picture(session);
    REQUIRE(race);
    CHECK_FALSE(barrier_picture(session));
    const auto& [first, second] = race->sides;
    CHECK(first.position < second.position);
    REQUIRE(first.writes != second.writes);
    const RaceSide& writer = first.writes ? first : second;
    const RaceSide& reader = first.writes ? second : first;
    CHECK(writer.line == "line 5: s[t] = in[t];");
    CHECK(reader.line == "line 7: out[t] = s[89 - t];");
    CHECK(reader.thread.thread == 89 - writer.thread.thread);
    CHECK(race->elements.at(race->contested) == "s[" + std::to_string(writer.thread.thread) + "]");
    CHECK_THAT(writer.deed, Catch::Matchers::EndsWith(std::to_string(100 + writer.thread.thread)));

    apply(session, GoToRaceSide{writer.thread, writer.position});
    CHECK_FALSE(race_picture(session));
    CHECK(session.moment.step->where->line == 5);
    CHECK(session.moment.chosen == writer.thread);
}

TEST_CASE("a race with a copy shows its write, and the lines that call inlined helpers", "[finding]") {
    Session session = open_session(
        Target{.scenario = std::make_shared<Scenario>(parse_scenario(
                   R"(buffer = [{name = "x", size = 32, fill = "i"}]
           launch = [{kernel = "early", grid = 1, block = 32, args = ["x"]}])",
                   R"(__device__ __forceinline__ unsigned near(const int* p) { return __cvta_generic_to_shared(p); }
           __device__ __forceinline__ void fetch(int* to, const int* from) {
               asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(near(to)), "l"(from) : "memory");
           }
           __device__ __forceinline__ int inner(const int* p) { return *p; }
           __device__ __forceinline__ int outer(const int* p) { return near(p) + inner(p); }
           __global__ void early(int* x) {
               __shared__ int tile[32], y[32];
               fetch(&tile[threadIdx.x], &x[threadIdx.x]);
               y[threadIdx.x] = outer(&tile[31 - threadIdx.x]);
           })"))});
    REQUIRE(session.settings.build == Build::as_written);
    apply(session, GoToFinding{0});
    const Finding& finding = session.run->report().findings.at(0);
    REQUIRE(finding.callers.size() == 2);
    CHECK(finding.callers[0].line == 6);
    CHECK(finding.callers[1].line == 10);
    const std::optional<RacePicture> race = race_picture(session);
    REQUIRE(race);
    const auto& [copy, read] = race->sides;
    CHECK(copy.writes);
    CHECK(copy.deed ==
          "starts copying x[" + std::to_string(copy.thread.thread) + "] to " + race->elements.at(race->contested));
    CHECK(copy.line.starts_with("line 9: fetch("));
    CHECK(read.line.starts_with("line 10: y["));
}

TEST_CASE("the roll call tells who came, who missed the barrier, and who had returned", "[finding]") {
    Session session = open_session(target_named("reverse", {"n=40"}), {.finding = 1});
    const std::optional<BarrierPicture> barrier = barrier_picture(session);
    REQUIRE(barrier);
    std::vector<BarrierStatus> expected(96, BarrierStatus::returned);
    std::fill_n(expected.begin(), 90, BarrierStatus::missed);
    std::fill_n(expected.begin(), 40, BarrierStatus::came);
    CHECK(barrier->threads == expected);
    apply(session, ShowView{"memory"});
    CHECK_FALSE(barrier_picture(session));
    CHECK_THROWS_AS(open_session(target_named("reverse"), {.finding = 1}), InputError);
}
