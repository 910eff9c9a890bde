// Which of this computer's time counts as the program's own.
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "cuda/runtime/clock/thread_time.hpp"

using namespace warpchalk::runtime;

TEST_CASE("a stretch of host code counts for the time that it ran or slept", "[clock]") {
    struct Row {
        const char* what;
        Border from, to;
        double wall, cpu;  // In microseconds, as is the last.
        bool blocked;
        double counted;
    };
    using enum Border;
    const Row row = GENERATE(values<Row>({
        {"a few instructions between calls", event_record, call, 30, 30, false, 0},
        {"the same, while another program has the core", call, event_record, 8000, 30, false, 0},
        {"the same, before a clock is read", call, reading, 8000, 30, false, 0},
        {"work between calls", call, call, 9000, 5000, false, 5000},
        {"a sleep between calls", call, call, 9000, 20, true, 9000},
        {"a short loop between two readings", reading, reading, 2, 2, false, 2},
        {"a short loop between two events", event_record, event_record, 30, 30, false, 30},
    }));
    INFO(row.what);
    ThreadTime time;
    time.begin_stretch(row.from, {});
    time.end_stretch(row.to, {{row.wall * 1e-6, row.cpu * 1e-6}, row.blocked ? 1 : 0}, 0);
    CHECK(time.shown().wall * 1e6 == Catch::Approx(row.counted));
}

TEST_CASE("the time that Linux takes over traps is not the program's", "[clock]") {
    ThreadTime time;
    double now = 0;
    const auto trap_after = [&](double microseconds) {
        now += microseconds * 1e-6;
        time.end_stretch(Border::trap, {{now, now}}, 0);
    };
    time.begin_stretch(Border::trap, {});
    for (int each = 0; each < 1000; ++each) trap_after(3 + each % 3);
    CHECK(time.shown().wall == 0);
    trap_after(56);
    CHECK(time.shown().wall == Catch::Approx(50e-6));
}

TEST_CASE("a thread that has waited catches up with the others", "[clock]") {
    const bool blocked = GENERATE(false, true);
    ThreadTime time;
    time.begin_stretch(Border::call, {});
    time.end_stretch(Border::call, {{}, blocked ? 1 : 0}, 2);
    CHECK(time.shown().wall == (blocked ? 2 : 0));
}
