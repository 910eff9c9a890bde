#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "sim/format/chalk_file.hpp"
#include "sim/model/settings_overrides.hpp"
#include "sim/replay/replay.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;

namespace {

// Each warp takes a ticket, so `order` tells in which order they moved.
Recording ticket_recording(Schedule schedule, std::vector<ChosenTurn> turns) {
    Recording recording = testing::record_inline(
        R"(__global__ void queue(int* next, int* order) {
               if (threadIdx.x % 32 == 0) order[atomicAdd(next, 1)] = blockIdx.x * 2 + threadIdx.x / 32;
           })",
        R"(buffer = [{name = "next", size = 1, fill = 0}, {name = "order", size = 6}]
           launch = [{kernel = "queue", grid = 3, block = 64, args = ["next", "order"]}])",
        {.schedule = schedule});
    recording.settings.turns = std::move(turns);
    return recording;
}

}  // namespace

TEST_CASE("a chosen warp moves next, even one whose block has not started", "[turns]") {
    const Schedule schedule = GENERATE(Schedule::in_order, Schedule::round_robin, Schedule::shuffled);
    const Recording recording = ticket_recording(schedule, {{.after = 3, .block = 2, .warp = 1}});
    CHECK(testing::final_values<int>(recording, "order").at(0) == 5);

    const auto shared = std::make_shared<const Recording>(recording);
    Replay straight(shared, {}, ~u64{0});
    Replay jumping(shared, {}, 2);
    jumping.seek(4);
    CHECK(jumping.step()->name == StepName{0, 2, 1, jumping.step()->name.instruction});
    for (Position position = jumping.end(); position > 0; --position) {
        straight.seek(position);
        jumping.seek(position);
        REQUIRE(jumping.digest() == straight.digest());
    }
}

TEST_CASE("a chosen warp that does not exist or has finished is passed over", "[turns]") {
    Replay plain(std::make_shared<const Recording>(ticket_recording(Schedule::in_order, {})));
    const u64 last = plain.end() - 1;
    const Recording recording = ticket_recording(
        Schedule::in_order,
        {{.after = last}, {.after = 1, .warp = 2}, {.after = 2, .block = 9}, {.launch = 1, .warp = 1}});
    CHECK(testing::final_values<int>(recording, "order") == std::vector{0, 1, 2, 3, 4, 5});

    const NextTurn next = plain.next_turn(last).value();
    REQUIRE(next.warps.size() == 2);
    CHECK(next.warps[0].state == WarpStatus::State::finished);
    CHECK(next.warps[1].can_move());
    CHECK(plain.next_turn(0).value().warps.size() == 6);
    CHECK_FALSE(plain.next_turn(plain.end()));
}

TEST_CASE("chosen turns are recorded, and go with the order that they were chosen in", "[turns]") {
    const Recording recording = ticket_recording(Schedule::in_order, {{.after = 3, .block = 2, .warp = 1}});
    const testing::TemporaryFolder folder;
    save_chalk(folder.path() + "/turns.chalk", recording);
    CHECK(load_chalk(folder.path() + "/turns.chalk").recording.settings == recording.settings);
    CHECK(SettingsOverrides{.checks = Checks::bounds}.over(recording.settings).turns.size() == 1);
    CHECK(SettingsOverrides{.schedule = Schedule::shuffled}.over(recording.settings).turns.empty());
}
