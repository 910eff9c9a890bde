// What a launch needs from across the bus, in a whole simulation.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "sim/device/simulation.hpp"
#include "sim/model/estimate.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;

namespace {

constexpr u64 page = managed_page_bytes;

// Its kernel reads the first four of x's eight pages.
struct HalfRead {
    Recording recording = testing::record_inline(
        "__global__ void half(const float* x, float* y) { int i = blockIdx.x * 256 + threadIdx.x; y[i] = x[i]; }",
        R"(buffer = [{name = "x", size = 131072, fill = "i"}, {name = "y", size = 65536}]
           launch = [{kernel = "half", grid = 256, block = 256, args = ["x", "y"]}])",
        {.build = Build::optimised});
    Address x = 0;
    HostEvent launch;

    explicit HalfRead(AllocationKind kind) {
        for (HostEvent& event : recording.events) {
            if (auto* made = std::get_if<host::Allocate>(&event.action); made != nullptr && made->name == "x") {
                made->kind = kind;
                x = made->address;
            }
            // As a recording holds the host's own writes.
            if (std::holds_alternative<host::CopyIn>(event.action)) event.call.clear();
            if (std::holds_alternative<host::LaunchKernel>(event.action)) launch = event;
        }
    }
};

std::vector<u64> migrated_bytes(const Report& report) {
    std::vector<u64> bytes;
    for (const TimedWork& work : report.timeline->work)
        if (work.kind == WorkKind::migration) bytes.push_back(work.bytes);
    return bytes;
}

}  // namespace

TEST_CASE("only the managed pages that a side touches and does not hold are moved") {
    HalfRead run(AllocationKind::managed);
    std::vector<HostEvent>& events = run.recording.events;
    events.push_back(run.launch);
    events.push_back({host::Migrate{run.x + 3 * page, 2 * page}});
    events.push_back(run.launch);
    events.push_back({.action = host::Migrate{run.x, 8 * page, true}, .stream = legacy_stream_id});
    const Report report = simulate(run.recording);
    CHECK(migrated_bytes(report) == std::vector{4 * page, page, page, page});

    run.recording.settings.checks = GENERATE(Checks::all, Checks::bounds);
    CHECK(simulate(run.recording, {.jobs = 4}).timeline == report.timeline);
}

TEST_CASE("a kernel reads pinned memory no faster than the bus") {
    Recording recording = HalfRead(AllocationKind::pinned).recording;
    const Report report = simulate(recording, {.jobs = GENERATE(1U, 4U)});
    const auto kernel = std::ranges::find(report.timeline->work, WorkKind::kernel, &TimedWork::kind);
    CHECK(kernel->end - kernel->start > 4 * page / 64e9);
    CHECK(migrated_bytes(report).empty());
}
