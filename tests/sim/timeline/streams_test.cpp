// The rules of the timeline, on the machine with round numbers: a launch costs the host 10 us, and the GPU 10 more.
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cmath>
#include <limits>

#include "tests/sim/timeline/program.hpp"

using namespace warpchalk;
using Catch::Approx;
using testing::TimedProgram;

namespace {

// Of the work after the program's first launch, in milliseconds from the start of that work.
std::vector<std::pair<int, int>> spans_of(const TimedProgram& program) {
    const Timeline timeline = program.timeline();
    const auto rounded = [&](double time) {
        return static_cast<int>(std::lround((time - timeline.work.at(1).start) * 1e3));
    };
    std::vector<std::pair<int, int>> spans;
    for (const TimedWork& work : std::span(timeline.work).subspan(1))
        spans.emplace_back(rounded(work.start), rounded(work.end));
    return spans;
}

using Spans = std::vector<std::pair<int, int>>;
constexpr double ten_ms = 10'000;
constexpr u64 bytes_in_ten_ms = 200'000'000;

}  // namespace

TEST_CASE("a launch returns at once, and a wait lasts until the work has ended") {
    TimedProgram p("chalkboard");
    CHECK(p.on_host([&] { p.launch(1000); }) == Approx(10));
    CHECK(p.on_host([&] { p.synchronize(); }) == Approx(1010));
    CHECK(p.on_host([&] { p.synchronize(); }) == Approx(1));
}

TEST_CASE("kernels of different streams share the machine") {
    const auto [share, spans] = GENERATE(table<double, Spans>({
        {0.25, {{0, 10}, {0, 10}, {0, 10}}},
        {0.5, {{0, 10}, {0, 10}, {10, 20}}},
        {0.4, {{0, 10}, {0, 10}, {0, 15}}},  // The third has half of what it wants, until the others end.
        {1, {{0, 10}, {10, 20}, {20, 30}}},
    }));
    TimedProgram p("chalkboard");
    for (int each = 0; each < 3; ++each) p.launch(ten_ms, p.new_stream(), share);
    CHECK(spans_of(p) == spans);
}

TEST_CASE("the legacy stream stands between blocking streams, and not between others") {
    const auto [kind, spans] = GENERATE(table<StreamKind, Spans>({
        {StreamKind::blocking, {{0, 10}, {10, 20}, {20, 30}}},
        {StreamKind::per_thread, {{0, 10}, {10, 20}, {20, 30}}},
        {StreamKind::non_blocking, {{0, 10}, {0, 10}, {0, 10}}},
    }));
    TimedProgram p("chalkboard");
    p.launch(ten_ms, p.new_stream(kind));
    p.launch(ten_ms);
    p.launch(ten_ms, p.new_stream(kind));
    CHECK(spans_of(p) == spans);
}

TEST_CASE("a stream waits for the place that an event marked, and no further") {
    TimedProgram p("chalkboard");
    const StreamId first = p.new_stream();
    const StreamId second = p.new_stream();
    p.launch(ten_ms, first);
    const u32 event = p.record(first);
    p.launch(2 * ten_ms, first);
    p.note(host::Wait{host::Awaited::event, event}, second);
    p.launch(ten_ms, second);
    CHECK(spans_of(p) == Spans{{0, 10}, {10, 30}, {10, 20}});
    CHECK(p.on_host([&] { p.wait_for(second); }) == Approx(2 * ten_ms).epsilon(0.01));
}

TEST_CASE("pinned copies overlap kernels and copies the other way, but not each other") {
    TimedProgram p("chalkboard");
    for (int part = 0; part < 2; ++part) {
        const StreamId stream = p.new_stream();
        p.copy_in(bytes_in_ten_ms, p.pinned, stream);
        p.launch(ten_ms, stream, 1);
        p.copy_out(bytes_in_ten_ms, p.pinned, stream);
    }
    CHECK(spans_of(p) == Spans{{0, 10}, {10, 20}, {20, 30}, {10, 20}, {20, 30}, {30, 40}});
}

TEST_CASE("work that is ready goes before earlier work that is not") {
    TimedProgram p("chalkboard");
    const StreamId late = p.new_stream();
    p.launch(2 * ten_ms, late);
    p.copy_in(bytes_in_ten_ms, p.pinned, late);
    p.copy_in(bytes_in_ten_ms, p.pinned, p.new_stream());
    CHECK(spans_of(p) == Spans{{0, 20}, {20, 30}, {0, 10}});
}

TEST_CASE("a copy from ordinary memory holds up the host") {
    TimedProgram p("chalkboard");
    CHECK(p.on_host([&] { p.copy_in(bytes_in_ten_ms, p.pinned); }) == Approx(10));
    p.synchronize();
    CHECK(p.on_host([&] { p.copy_in(bytes_in_ten_ms, p.pageable); }) == Approx(2 * ten_ms + 20));
}

TEST_CASE("a thread's work is not held back by the time that another has waited") {
    const auto [share, spans] = GENERATE(table<double, Spans>({{0.1, {{0, 10}, {0, 10}}}, {1, {{0, 10}, {10, 20}}}}));
    TimedProgram p("chalkboard");
    p.thread = 1;
    p.note(host::Wait{host::Awaited::thread_start, 0});
    for (const u32 thread : {0U, 1U}) {
        p.thread = thread;
        const StreamId stream = p.new_stream();
        p.launch(ten_ms, stream, share);
        p.wait_for(stream);
    }
    CHECK(spans_of(p) == spans);
}

TEST_CASE("children of one stream follow each other's descendants, and a tail launch follows them all") {
    TimedProgram p("chalkboard");
    const u32 parent = p.launch(ten_ms);
    p.launch_child(p.launch_child(parent, ten_ms, {.stream = 1}), ten_ms);
    p.launch_child(parent, ten_ms, {.stream = 2});
    p.launch_child(parent, ten_ms, {.stream = 1});
    p.launch_child(parent, ten_ms, {.stream = 3, .tail = true});
    p.launch(ten_ms);
    CHECK(spans_of(p) == Spans{{0, 10}, {10, 20}, {20, 30}, {10, 20}, {30, 40}, {40, 50}, {50, 60}});
}

TEST_CASE("a host that is far ahead of a stream is held back") {
    TimedProgram p("chalkboard");
    const double taken = p.on_host([&] {
        for (int each = 0; each < 100'000; ++each) p.launch(90);
    });
    CHECK(taken == Approx((100'000 - 1024) * 100).epsilon(0.001));
    CHECK(p.timeline().work.size() == 100'001);
}

TEST_CASE("a library's time that is no time counts as none") {
    TimedProgram p("chalkboard");
    const double seconds = GENERATE(-1.0, std::numeric_limits<double>::quiet_NaN());
    p.note(host::LibraryCall{.seconds = seconds, .host_seconds = seconds}, legacy_stream_id);
    CHECK(p.on_host([&] { p.synchronize(); }) == Approx(10));
}
