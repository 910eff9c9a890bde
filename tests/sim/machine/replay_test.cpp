// Stepping back is snapshot and replay, so the way to a step must never show in its state.
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <random>
#include <ranges>
#include <set>

#include "sim/device/simulation.hpp"
#include "sim/replay/replay.hpp"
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

// Two launches that hand a count to and fro, one of them with a block's worth of shared memory and a count of its
// tries.
Recording rallying_recording(const Settings& settings, u32 resumptions) {
    Recording recording = testing::record_inline(
        R"(
        __global__ void rally(volatile int* ball, int* out, int side) {
            __shared__ int kept[8];
            int t = threadIdx.x, tries = 0;
            kept[t] = t + side;
            for (int hit = side; hit < 4; hit += 2) {
                __syncthreads();
                if (t == 0) {
                    while (*ball != hit) tries += side;
                    *ball = hit + 1;
                }
            }
            __syncthreads();
            out[8 * side + t] = kept[7 - t] + (tries < 0);
        })",
        R"(buffer = [{name = "ball", type = "int", size = 1, fill = 0}, {name = "out", type = "int", size = 16}]
           launch = [{kernel = "rally", grid = 1, block = 8, args = ["ball", "out", 1]},
                     {kernel = "rally", grid = 1, block = 8, args = ["ball", "out", 0]}])",
        settings);
    std::erase_if(recording.events,
                  [](const HostEvent& event) { return std::holds_alternative<host::CopyOut>(event.action); });
    for (HostEvent& event : recording.events)
        if (auto* launch = std::get_if<host::LaunchKernel>(&event.action)) launch->may_wait = true;
    for (u32 turn = 0; turn < resumptions; ++turn) recording.events.push_back({host::Resume{turn % 2}});
    return recording;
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

TEST_CASE("playing only some warps gives just their steps, with the same values", "[replay]") {
    const Schedule schedule = GENERATE(Schedule::round_robin, Schedule::in_order, Schedule::thread_by_thread);
    const WarpChoice choice = GENERATE(WarpChoice::of(0, 3, 1), WarpChoice::of(1, 0), WarpChoice{0, 1, 2});
    Replay replay(std::make_shared<const Recording>(busy_recording({.schedule = schedule})), {}, 50);
    const Span span{17, replay.end() - 5};
    std::vector<Position> wanted;
    replay.play(span, [&](const Step& step, const WarpView&) {
        const StepName& name = step.name;
        if (name.launch == choice.launch && name.block >= choice.first_block && name.block <= choice.last_block &&
            (!choice.warp || name.warp == choice.warp))
            wanted.push_back(step.position);
        return true;
    });
    REQUIRE(wanted.size() > 20);
    std::vector<Position> seen;
    bool values_agree = true;
    replay.play(span, choice, [&](const Step& step, const WarpView& warp) {
        seen.push_back(step.position);
        for (const u32 lane : Lanes{step.access ? step.access->request.lanes : 0}) {
            StepAccess::Value value{};
            warp.read(lane, step.access->request.addresses[lane], std::span(value).first(step.access->request.width));
            values_agree = values_agree && value == step.access->values[lane];
        }
        return true;
    });
    CHECK(seen == wanted);
    CHECK(values_agree);
}

TEST_CASE("launches that wait for each other take turns, and can be stepped through", "[replay]") {
    const Settings settings = GENERATE(values<Settings>({
        {.machine = "h100", .build = Build::optimised, .schedule = Schedule::in_order},
        {.machine = "chalkboard", .build = Build::as_written, .schedule = Schedule::round_robin},
    }));
    const auto recording = std::make_shared<const Recording>(rallying_recording(settings, 3));
    CHECK(testing::final_values<int>(*recording, "out") == std::vector{7, 6, 5, 4, 3, 2, 1, 0, 8, 7, 6, 5, 4, 3, 2, 1});

    Replay straight(recording, {}, ~u64{0});
    CHECK(straight.report() == simulate(*recording));
    CHECK_FALSE(straight.report().has_errors());
    std::vector<u32> turns;
    for (const LaunchSpan& stretch : straight.stretches()) turns.push_back(stretch.launch->index);
    REQUIRE(turns == std::vector<u32>{0, 1, 0, 1, 0});
    std::vector<SeenStep> truth;
    for (Position position = 0; position <= straight.end(); ++position) truth.push_back(seen_at(straight, position));

    Replay jumping(recording, {}, 50);
    for (const LaunchSpan& stretch : jumping.stretches() | std::views::reverse) {
        for (const Position position : {stretch.steps.end, stretch.steps.begin + 1}) {
            CAPTURE(position);
            CHECK(truth[position].name.launch == stretch.launch->index);
            CHECK(seen_at(jumping, position) == truth[position]);
            CHECK(jumping.find(truth[position].name) == position);
            CHECK(jumping.next_turn(position - 1).value().launch == stretch.launch->index);
        }
    }
}

TEST_CASE("a launch that was set aside in vain is deadlocked", "[replay]") {
    Recording recording = rallying_recording({}, 0);
    CHECK(simulate(recording).findings.empty());
    recording.events.push_back({host::Resume{.launch = 1, .last = true}});
    CHECK(Replay(std::make_shared<const Recording>(recording)).report().findings.at(0).kind ==
          FindingKind::no_progress);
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

TEST_CASE("a long run counts its lines when asked, and knows where it touched an array", "[replay]") {
    const auto run_of = [](int blocks) {
        return std::make_shared<const Recording>(testing::record_inline(
            R"(__global__ void sums(const int* in, int* out) {
                   int sum = 0;
                   for (int k = 0; k < 200; ++k)
                       sum += k;
                   out[blockIdx.x * 8] = sum + in[0];
               })",
            R"(buffer = [{name = "in", size = 1, fill = 1}, {name = "out", size = 1600}]
               launch = [{kernel = "sums", grid = )" +
                std::to_string(blocks) + R"(, block = 1, args = ["in", "out"]}])",
            {.checks = Checks::bounds}));
    };
    const Replay one(run_of(1));
    Replay many(run_of(200));
    REQUIRE(many.end() > 320'000);
    CHECK(many.count(Unit::access) == 400);
    many.seek(one.end() * 150);
    CHECK(many.count(Unit::line) == 200 * one.count(Unit::line));
    CHECK(many.step()->name.block == 149);
    CHECK(many.position_of(Unit::line, 170 * one.count(Unit::line)) == 170 * one.end());
    CHECK(many.find({0, 170, 0, 5}) == 170 * one.end() + 6);
    CHECK_FALSE(many.find({0, 170, 0, one.end()}));

    const auto region = [&](u32 id) {
        return Region{Space::global, many.allocations()[id].address, many.allocations()[id].size, id};
    };
    CHECK(many.spans_touching(region(0), region(0).begin, 4, true).empty());
    CHECK(many.spans_touching(region(0), region(0).begin, 4, false).size() > 10);
    const std::vector<Span> spans = many.spans_touching(region(1), region(1).begin + 100 * 32, 4, true);
    REQUIRE(spans.size() == 1);
    CHECK(spans[0].begin < many.position_of(Unit::access, 202));
    CHECK(spans[0].end >= many.position_of(Unit::access, 202));
}

TEST_CASE("a run that meets an unsupported instruction can be stepped up to it", "[replay]") {
    Replay replay(std::make_shared<const Recording>(testing::record_inline(
        R"(__global__ void stop(int* out) {
               out[threadIdx.x] = 1;
               asm volatile("pmevent 1; mov.u32 %0, %%pm0;" : "=r"(out[0]));
           })",
        R"(buffer = [{name = "out", size = 4}]
           launch = [{kernel = "stop", grid = 1, block = 4, args = ["out"]}])")));
    REQUIRE_FALSE(replay.report().unsupported.empty());
    CHECK(replay.count(Unit::access) == 1);
    replay.seek(replay.end());
    CHECK(replay.step()->where->line >= 2);
    CHECK(replay.launches().back().steps.end == replay.end());
}

TEST_CASE("a replay knows how much has been printed, from either direction", "[replay]") {
    Replay replay(
        std::make_shared<const Recording>(testing::record_inline(
            "#include <cstdio>\n__global__ void hello() { printf(\"%d\", blockIdx.x); }",
            R"(launch = [{kernel = "hello", grid = 3, block = 1}, {kernel = "hello", grid = 2, block = 1}])")),
        {}, 4);
    REQUIRE(replay.output() == "01201");
    for (const u64 blocks : {5, 1, 4, 3, 0, 2}) {
        replay.seek(replay.end() / 5 * blocks);
        CHECK(replay.printed() == blocks);
    }
}

TEST_CASE("a step back undoes a store to registered memory, wherever that begins", "[replay]") {
    // The first thread's store then straddles two of the array's pages.
    const Address begin = 0x100000 + GENERATE(0, 1, 4);
    Recording recording = testing::record_inline(
        "__global__ void k() { ((int4*)0x104000)[threadIdx.x * 2100] = {1, 2, 3, *(int*)0x100010 + 4}; }",
        R"(launch = [{kernel = "k", grid = 1, block = 2, args = []}])", {.build = Build::optimised});
    recording.events.insert(recording.events.begin(), {host::Allocate{begin, 65536, AllocationKind::pinned}});
    Replay replay(std::make_shared<const Recording>(std::move(recording)));
    const auto stored_at = [&](Position position) {
        std::array<int, 4> words{};
        replay.seek(position);
        REQUIRE(replay.read(0x104000, std::as_writable_bytes(std::span(words))));
        return words;
    };
    CHECK(stored_at(replay.end()) == std::array{1, 2, 3, 4});
    CHECK(stored_at(0) == std::array{0, 0, 0, 0});
}
