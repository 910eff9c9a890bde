// Stepping back is snapshot and replay, so the way to a step must never show in its state.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <random>
#include <set>

#include "sim/replay/replay.hpp"
#include "sim/replay/simulation.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;

namespace {

// Divergence, calls, every space, a barrier, a race, an atomic and an overrun, in two launches.
Recording busy_recording(const Settings& settings) {
    return testing::record_inline(
        R"(
        __constant__ int weights[4] = {3, 1, 4, 1};
        __device__ int total;
        __device__ int depth(int n) { return n < 2 ? n : depth(n / 2) + 1; }
        __global__ void mix(int* data, int* far, int rounds) {
            __shared__ int tile[40];
            int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, history[4] = {};
            tile[t] = data[i];
            __syncthreads();
            for (int k = 0; k < t % rounds; ++k) history[k % 4] += tile[(t + k) % 40] * weights[k % 4];
            if (t % 3 == 0) data[(i + 41) % 200] += depth(t);
            far[i * 97] = atomicAdd(&total, history[t % 4]);
        })",
        R"(buffer = [{name = "data", size = 200, fill = "i % 13"}, {name = "far", size = 19000, fill = 7}]
           launch = [{kernel = "mix", grid = 5, block = 40, args = ["data", "far", 3]},
                     {kernel = "mix", grid = 2, block = 40, args = ["data", "far", 2]}])",
        settings);
}

struct SeenStep {
    u64 digest = 0;
    StepName name;
    Pc pc = 0;
    LaneMask active = 0;
    bool ends_line = false;
    bool is_access_step = false;
    bool operator==(const SeenStep&) const = default;
};

SeenStep seen_at(Replay& replay, Position position) {
    replay.seek(position);
    const Step* step = replay.step();
    if (step == nullptr) return {replay.digest()};
    return {replay.digest(), step->name, step->pc, step->active, step->ends_line, step->is_access_step};
}

}  // namespace

TEST_CASE("any step has the same state from either direction", "[replay]") {
    const Settings settings = GENERATE(values<Settings>({
        {.machine = "h100", .build = Build::as_written, .schedule = Schedule::round_robin},
        {.machine = "h100", .build = Build::optimised, .schedule = Schedule::in_order},
        {.machine = "chalkboard", .build = Build::optimised, .schedule = Schedule::shuffled, .seed = 7},
        {.machine = "wave64", .build = Build::as_written, .schedule = Schedule::shuffled},
    }));
    CAPTURE(settings.machine, name_of(settings.build), name_of(settings.schedule));
    const auto recording = std::make_shared<const Recording>(busy_recording(settings));

    // This one only ever goes forwards, from its only snapshot.
    Replay straight(recording, {}, ~u64{0});
    std::vector<SeenStep> truth;
    for (Position position = 0; position <= straight.end(); ++position) truth.push_back(seen_at(straight, position));
    REQUIRE(truth.size() > 500);
    std::set<u64> digests;
    for (const SeenStep& step : truth) digests.insert(step.digest);
    REQUIRE(digests.size() == truth.size());

    // So many snapshots that they thin out.
    Replay jumping(recording, {}, 3);
    CHECK(jumping.report() == simulate(*recording));
    std::mt19937_64 random(20'261'225);
    for (int jump = 0; jump < 300; ++jump) {
        const Position position = random() % truth.size();
        CAPTURE(position);
        REQUIRE(seen_at(jumping, position) == truth[position]);
        if (position > 0) REQUIRE(seen_at(jumping, position - 1) == truth[position - 1]);
    }
    CHECK(seen_at(jumping, jumping.end()) == truth.back());
    CHECK(seen_at(jumping, 0) == truth.front());

    std::vector<Position> accesses;
    std::vector<Position> lines;
    for (Position position = 1; position < truth.size(); ++position) {
        if (truth[position].is_access_step) accesses.push_back(position);
        if (truth[position].ends_line) lines.push_back(position);
    }
    for (const auto& [unit, positions] : {std::pair{Unit::access, accesses}, std::pair{Unit::line, lines}}) {
        REQUIRE(jumping.count(unit) == positions.size());
        for (int jump = 0; jump < 50; ++jump) {
            const u64 index = random() % positions.size();
            REQUIRE(jumping.position_of(unit, index + 1) == positions[index]);
            REQUIRE(jumping.number_at(unit, positions[index] - 1) == index);
            REQUIRE(jumping.find(truth[positions[index]].name) == positions[index]);
        }
    }
}

TEST_CASE("a finding names a step that the replay can go to", "[replay]") {
    Replay replay(std::make_shared<const Recording>(busy_recording({.checks = Checks::bounds})));
    const Finding& overrun = replay.report().findings.at(0);
    REQUIRE(overrun.kind == FindingKind::out_of_bounds);
    // The report of a run that was not stepped through must name the same instruction.
    const std::optional<Position> position = replay.find(simulate(replay.recording()).findings.at(0).step.value());
    REQUIRE(position);
    replay.seek(*position);
    REQUIRE(replay.step()->access);
    CHECK(has_lane(replay.step()->access->faulted, overrun.thread->thread % 32));
    CHECK(replay.step()->where->line == overrun.where.line);
}

TEST_CASE("a seed fixes the shuffled schedule, and another seed changes it", "[replay]") {
    const auto result = [](u64 seed) {
        return testing::final_values<int>(busy_recording({.schedule = Schedule::shuffled, .seed = seed}), "far");
    };
    CHECK(result(1) == result(1));
    CHECK(result(1) != result(2));
}
