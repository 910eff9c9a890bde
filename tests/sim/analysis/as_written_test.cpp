#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sim/replay/replay.hpp"
#include "tests/sim/analysis/verdicts.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

namespace {

constexpr const char* large_grid = "grid = 20000, block = 64";

Recording optimised(const Suspect& suspect) {
    return record_suspect(suspect, {.build = Build::optimised});
}

// What the run prints and leaves in `out`.
std::string results_of(const Recording& recording) {
    std::string results;
    Simulation simulation(recording.settings, {.on_output = [&](std::string_view text) { results += text; }});
    for (const HostEvent& event : recording.events) simulation.apply(event);
    for (const Allocation& allocation : simulation.live_allocations()) {
        std::vector<std::byte> bytes(allocation.size);
        REQUIRE(simulation.read(allocation.address, bytes));
        results += std::to_string(allocation.address);
        for (const std::byte byte : bytes) results += static_cast<char>(byte);
    }
    for (const LaunchReport& launch : simulation.report().launches) results += std::to_string(launch.instructions);
    return results;
}

Recording launched_again(Recording recording, int times) {
    const HostEvent launch = *std::ranges::find_if(recording.events, [](const HostEvent& event) {
        return std::holds_alternative<host::LaunchKernel>(event.action);
    });
    recording.events.insert(recording.events.end(), times, launch);
    return recording;
}

}  // namespace

TEST_CASE("what the optimiser hides is found all the same", "[as-written]") {
    check_in_both_builds({
        {"a sum that is stored only after a long loop",
         "float sum;\nfor (int j = 0; j < 6000; ++j)\nsum += in[j % n]; //!\nif (i < n) out[i] = sum;",
         "uninitialized",
         {"sum"},
         "grid = 20, block = 32"},
        {"a removed read", "int v = in[i]; //!\nif (i < n) out[i] = v;", "out-of-bounds", {"in[48]"}},
        {"an array in registers",
         "int a[4];\nfor (int j = 0; j <= 4; ++j)\na[j] = in[j]; //!\nif (i < n) out[i] = a[0] + a[3];",
         "out-of-bounds",
         {"a[4]"}},
        {"a skipped barrier", "if (t < 20)\n__syncthreads(); //!\nint unused = in[t];", "barrier-divergence"},
        {"shared memory that nothing writes",
         "__shared__ int s[32];\nif (i < n) out[i] = s[t]; //!",
         "uninitialized",
         {"s[0]"}},
        {"in the last block of many",
         "int a[2] = {};\na[blockIdx.x == 19999 ? 2 : 0] = t; //!",
         "out-of-bounds",
         {"19999"},
         large_grid},
    });
}

TEST_CASE("the replay leaves no trace", "[as-written]") {
    const Recording with = launched_again(
        optimised({.body = "static int* kept[2];\nif (t == 0) {\nfree(kept[blockIdx.x]);\n"
                           "kept[blockIdx.x] = (int*)malloc(8);\n*kept[blockIdx.x] = ++counts[blockIdx.x];\n"
                           "printf(\"%d %s\", counts[blockIdx.x], \"times\");\n}\natomicAdd(&out[t], t);",
                   .helpers = "__device__ int counts[2] = {5, 6};"}),
        2);
    Recording without = with;
    for (HostEvent& event : without.events)
        if (auto* load = std::get_if<host::LoadProgram>(&event.action)) load->modules[0].debug_ptx.clear();
    CHECK(results_of(with) == results_of(without));
    CHECK(simulate(with).remarks.empty());
    CHECK_THAT(simulate(without).remarks.at(0), Catch::Matchers::ContainsSubstring("were not checked in k"));
}

TEST_CASE("a sample raises no false alarm, and is mentioned", "[as-written]") {
    const std::vector<Suspect> suspects{
        {.name = "each block waits for the one before",
         .body = "if (t == 0) {\nwhile (atomicAdd(out, 0) != blockIdx.x) {}\nint a[1];\n"
                 "a[atomicAdd(out, 1) - blockIdx.x] = 1;\n}\n__syncthreads();",
         .launch = large_grid},
        {.name = "the first block is cut off at a barrier",
         .body = "for (int j = 0; j < (blockIdx.x == 0 ? 40000 : 0); ++j) {\nif (t == 63) atomicAdd(out, 1);\n"
                 "__syncthreads();\n}\n__syncthreads();"},
    };
    for (const Suspect& suspect : suspects) {
        const Report report = simulate(optimised(suspect));
        check_verdict(suspect, report);
        CHECK_THAT(report.remarks.at(0), Catch::Matchers::ContainsSubstring("only a sample of the work of k"));
    }
}

TEST_CASE("of many launches, ever fewer are replayed", "[as-written]") {
    const auto kinds_if_wrong_in = [](int launch) {
        const Suspect suspect{.body = "int a[1];\na[++out[0] == n] = 1;", .launch = "grid = 1, block = 1", .n = launch};
        return simulate(launched_again(optimised(suspect), 2100)).findings.size();
    };
    CHECK(kinds_if_wrong_in(77) == 1);
    CHECK(kinds_if_wrong_in(2047) == 0);
    CHECK(kinds_if_wrong_in(2048) == 1);
}

TEST_CASE("a finding of the replay names a step of the real launch", "[as-written]") {
    Replay replay(std::make_shared<const Recording>(
        optimised({.body = "auto rows = (const int(*)[4])in;\nfor (int j = 0; j < n; ++j)\nout[i] += rows[1][j];",
                   .launch = "grid = 1, block = 4",
                   .n = 6})));
    const Finding& finding = replay.report().findings.at(0);
    const std::optional<Position> position = replay.find(finding.step.value());
    REQUIRE(position);
    replay.seek(*position);
    CHECK(replay.step()->where->line == finding.where.line);
    REQUIRE(replay.step()->access);
    CHECK(replay.step()->access->request.addresses[0] == replay.allocations().at(0).address + 8 * sizeof(int));
}
