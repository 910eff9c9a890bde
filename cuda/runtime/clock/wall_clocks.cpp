#include "cuda/runtime/clock/wall_clocks.hpp"

#include <sys/time.h>

#include <array>
#include <cmath>

#include "cuda/runtime/clock/program_clock.hpp"
#include "cuda/runtime/traps/signals.hpp"

namespace warpchalk::runtime {
namespace {

constexpr long nanoseconds_in_second = 1'000'000'000;

std::array<std::optional<timespec>, CLOCK_TAI + 1> clock_origins;

bool is_wall_clock(clockid_t clock) {
    return clock >= 0 && clock <= CLOCK_TAI && clock_origins[static_cast<std::size_t>(clock)].has_value();
}

timespec shown_by(clockid_t clock) {
    return later_by(*clock_origins[static_cast<std::size_t>(clock)], read_wall_clock());
}

timespec time_of_day() {
    timespec time{};
    if (program_clocks_started()) return shown_by(CLOCK_REALTIME);
    real_clock_gettime(CLOCK_REALTIME, &time);
    return time;
}

// Within the runtime, the program's threads need only the steady clock. Any other is read by a signal handler.
int read_any_clock(clockid_t clock, timespec* time) {
    const bool of_processor = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
    if (!program_clocks_started() || (!of_processor && !is_wall_clock(clock)) || is_runtimes_thread() ||
        (clock == CLOCK_MONOTONIC && is_in_runtime()))
        return real_clock_gettime(clock, time);
    if (!is_in_runtime()) note_reading();
    *time = !of_processor ? shown_by(clock)
                          : later_by({}, clock == CLOCK_THREAD_CPUTIME_ID ? read_thread_clock() : read_process_clock());
    return 0;
}

}  // namespace

void take_over_clocks() {
    for (const clockid_t clock : {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_REALTIME_COARSE,
                                  CLOCK_MONOTONIC_COARSE, CLOCK_BOOTTIME, CLOCK_TAI})
        if (timespec now{}; real_clock_gettime(clock, &now) == 0) clock_origins[static_cast<std::size_t>(clock)] = now;
    start_program_clocks();
}

bool follows_program(clockid_t clock) {
    return program_clocks_started() && !is_in_runtime() && is_wall_clock(clock);
}

std::optional<double> program_time_of(clockid_t clock, const timespec& time) {
    constexpr time_t most_seconds = 100'000'000;
    const timespec& origin = *clock_origins[static_cast<std::size_t>(clock)];
    if (time.tv_nsec < 0 || time.tv_nsec >= nanoseconds_in_second || time.tv_sec < 0 ||
        time.tv_sec - origin.tv_sec > most_seconds)
        return std::nullopt;
    return static_cast<double>(time.tv_sec - origin.tv_sec) + static_cast<double>(time.tv_nsec - origin.tv_nsec) * 1e-9;
}

timespec later_by(timespec time, double seconds) {
    const s64 nanoseconds = time.tv_nsec + std::llround(seconds * 1e9);
    return {time.tv_sec + nanoseconds / nanoseconds_in_second, nanoseconds % nanoseconds_in_second};
}

// These stand in for the C library's.
#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
    return read_any_clock(clock, time);
}

extern "C" int timespec_get(timespec* time, int base) noexcept {
    return base == TIME_UTC && read_any_clock(CLOCK_REALTIME, time) == 0 ? base : 0;
}

// Named apart, since the header promises that `time` is never null, and Linux allows it.
extern "C" int time_of_day_in_microseconds(timeval* time, void* zone) noexcept asm("gettimeofday");
extern "C" int time_of_day_in_microseconds(timeval* time, void* zone) noexcept {
    timespec now{};
    read_any_clock(CLOCK_REALTIME, &now);
    if (time != nullptr) *time = {now.tv_sec, now.tv_nsec / 1000};
    if (zone != nullptr) *static_cast<struct timezone*>(zone) = {};
    return 0;
}

// Not a reading worth a remark: it seeds random numbers, and dates a run.
extern "C" time_t time(time_t* result) noexcept {
    const time_t now = time_of_day().tv_sec;
    if (result != nullptr) *result = now;
    return now;
}

extern "C" clock_t clock() noexcept {
    timespec used{};
    read_any_clock(CLOCK_PROCESS_CPUTIME_ID, &used);
    return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / (nanoseconds_in_second / CLOCKS_PER_SEC);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop

}  // namespace warpchalk::runtime
