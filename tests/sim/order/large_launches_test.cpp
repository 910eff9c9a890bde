#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "sim/device/simulation.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;

namespace {

// Two streams fill every other element. The second is given the first's in one block.
Recording interleaved_streams(int stray_block) {
    constexpr std::string_view kernel = R"(
        __constant__ int bias[2];
        __global__ void fill(const int* in, int* out, int start, int stray) {
            const int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + (blockIdx.x == stray ? 0 : start);
            int sum = start + 1;
            for (int k = 0; k < 32; ++k) sum += in[(threadIdx.x + k) % 64] * bias[k % 2];
            out[i] = sum;
        })";
    Recording recording = testing::record_inline(
        std::string(kernel),
        fmt::format("buffer = [{{name = 'in', type = 'int', size = 64, fill = 'i'}}, "
                    "{{name = 'out', type = 'int', size = 1048576}}]\n"
                    "launch = [{{kernel = 'fill', grid = 4096, block = 128, args = ['in', 'out', 0, -1]}}, "
                    "{{kernel = 'fill', grid = 4096, block = 128, args = ['in', 'out', 1, {}]}}]\n",
                    stray_block),
        {.build = Build::optimised});
    std::vector<HostEvent> events;
    StreamId stream = legacy_stream_id;
    for (HostEvent& event : recording.events) {
        if (std::holds_alternative<host::LaunchKernel>(event.action)) {
            event.stream = ++stream;
            events.push_back({host::CreateStream{stream}});
        }
        events.push_back(std::move(event));
    }
    recording.events = std::move(events);
    return recording;
}

}  // namespace

TEST_CASE("large launches in two streams keep their shortcuts, and are judged as by the interpreter", "[order]") {
    const int stray_block = GENERATE(-1, 4000);
    const Recording recording = interleaved_streams(stray_block);
    const Report interpreted = simulate(recording, {.instruction_limit = u64{1} << 40});
    const auto race = std::ranges::find(interpreted.findings, FindingKind::race, &Finding::kind);
    REQUIRE((race != interpreted.findings.end()) == (stray_block >= 0));
    if (stray_block >= 0) {
        CHECK(race->thread == ThreadId{4000, 0});
        CHECK(race->thread_count == 128);
        CHECK(race->related.at(0).thread == ThreadId{4000, 0});
    }
    for (const u32 jobs : {1U, 3U}) {
        Shortcuts shortcuts;
        CHECK(simulate(recording, {.jobs = jobs, .shortcuts = &shortcuts}).findings == interpreted.findings);
        CHECK(shortcuts.traced > 4096);
        CHECK((shortcuts.in_parallel > 0) == (jobs > 1));
    }
}

TEST_CASE("what traced blocks read is known to the byte, whether a write comes before or after", "[order]") {
    // Each block reads the first 30 of its 32 elements.
    const auto [element, races] =
        GENERATE(std::pair<u64, bool>{900 * 32 + 29, true}, std::pair<u64, bool>{900 * 32 + 30, false});
    const bool write_is_first = GENERATE(false, true);
    Recording recording = testing::record_inline(
        "__global__ void sum(const int* in, int* out) { if (threadIdx.x < 15) out[blockIdx.x * 16 + threadIdx.x] =\n"
        "    in[blockIdx.x * 32 + threadIdx.x] + in[blockIdx.x * 32 + 15 + threadIdx.x]; }",
        "buffer = [{name = 'in', type = 'int', size = 32000, fill = 'i'}, {name = 'out', type = 'int', size = 16000}]\n"
        "launch = [{kernel = 'sum', grid = 1000, block = 32, args = ['in', 'out']}]\n",
        {.build = Build::optimised});
    std::vector<HostEvent>& events = recording.events;
    const auto holds = [&]<class Action>(const Action&) {
        return std::ranges::find_if(events,
                                    [](const HostEvent& each) { return std::holds_alternative<Action>(each.action); });
    };
    const Address address = std::get<host::Allocate>(holds(host::Allocate{})->action).address + 4 * element;
    const auto launch = holds(host::LaunchKernel{});
    launch->stream = 2;
    events.insert(launch + (write_is_first ? 0 : 1), {host::Fill{address, 1, 7}, "cudaMemsetAsync", {}, 3});
    events.insert(events.begin(), {{host::CreateStream{2}}, {host::CreateStream{3}}});

    Shortcuts shortcuts;
    const std::vector<Finding> findings = simulate(recording, {.shortcuts = &shortcuts}).findings;
    CHECK(shortcuts.traced > 900);
    CHECK(std::ranges::count(findings, FindingKind::race, &Finding::kind) == (races ? 1 : 0));
    CHECK(findings == simulate(recording, {.instruction_limit = u64{1} << 40}).findings);
}
