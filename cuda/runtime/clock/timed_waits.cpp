// Sleeps and waits with a deadline last until the program's clock has come that far, which Linux knows nothing of.
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdarg>

#include "cuda/runtime/clock/program_clock.hpp"
#include "cuda/runtime/clock/wall_clocks.hpp"
#include "cuda/runtime/traps/signals.hpp"

namespace warpchalk::runtime {
namespace {

// While the clocks are held, a wait that is nearly over would otherwise spin.
constexpr double shortest_wait_while_held = 1e-3;
constexpr double half_a_tick = 0.5e-9;

// `wait` takes a deadline by this computer's clock, and gives `timed_out` when that has passed. If the program's has
// not by then, it waits again, or gives `early`.
template <typename Wait>
int wait_until(clockid_t clock, double deadline, int timed_out, std::optional<int> early, Wait wait) {
    for (double left = deadline - read_wall_clock();;) {
        timespec now{};
        real_clock_gettime(clock, &now);
        if (left > half_a_tick && program_clocks_held()) left = std::max(left, shortest_wait_while_held);
        const timespec real_deadline = later_by(now, std::max(left, 0.0));
        const int result = wait(&real_deadline);
        if (result != timed_out) return result;
        left = deadline - read_wall_clock();
        if (left < half_a_tick) return result;
        if (early) return *early;
    }
}

template <typename Wait>
int wait_by(clockid_t clock, const timespec* deadline, Wait wait, std::optional<int> early = std::nullopt) {
    const std::optional<double> time =
        deadline != nullptr && follows_program(clock) ? program_time_of(clock, *deadline) : std::nullopt;
    return time ? wait_until(clock, *time, ETIMEDOUT, early, wait) : wait(deadline);
}

// For functions that fail with -1.
int error_of(long result) {
    return result == -1 ? errno : 0;
}

int with_errno(int error) {
    if (error != 0) errno = error;
    return error != 0 ? -1 : 0;
}

int sleep_by(clockid_t clock, int flags, const timespec* time, timespec* left) {
    static auto* const real = next_function<int(clockid_t, int, const timespec*, timespec*)>("clock_nanosleep");
    if (time == nullptr || !follows_program(clock) || !program_time_of(flags == 0 ? CLOCK_MONOTONIC : clock, *time))
        return real(clock, flags, time, left);
    const double deadline =
        flags != 0 ? *program_time_of(clock, *time)
                   : read_wall_clock() + static_cast<double>(time->tv_sec) + static_cast<double>(time->tv_nsec) * 1e-9;
    const int error = wait_until(clock, deadline, 0, std::nullopt,
                                 [&](const timespec* until) { return real(clock, TIMER_ABSTIME, until, nullptr); });
    if (error == EINTR && flags == 0 && left != nullptr)
        *left = later_by({}, std::max(deadline - read_wall_clock(), 0.0));
    return error;
}

// A condition variable keeps its clock to itself, but no computer has run for half as long as 1970 is past.
clockid_t clock_meant_by(const timespec* deadline) {
    timespec today{};
    real_clock_gettime(CLOCK_REALTIME, &today);
    return deadline->tv_sec > today.tv_sec / 2 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
}

template <typename Object>
using TimedWait = int(Object*, const timespec*);
template <typename Object>
using ClockedWait = int(Object*, clockid_t, const timespec*);

template <typename Object>
int lock_by(ClockedWait<Object>* real, Object* object, clockid_t clock, const timespec* deadline) {
    return wait_by(clock, deadline, [&](const timespec* until) { return real(object, clock, until); });
}

template <typename Object>
int lock_by(TimedWait<Object>* real, Object* object, const timespec* deadline) {
    return wait_by(CLOCK_REALTIME, deadline, [&](const timespec* until) { return real(object, until); });
}

// These two are also called in signal handlers, where the C library's must not be looked up.
[[gnu::constructor]] void look_up_early() {
    syscall(SYS_getpid);
    const timespec invalid{-1, 0};
    sleep_by(CLOCK_MONOTONIC, 0, &invalid, nullptr);
}

}  // namespace

// These stand in for the C library's.
#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
    return sleep_by(clock, flags, time, left);
}

int nanosleep(const timespec* time, timespec* left) {
    return with_errno(sleep_by(CLOCK_MONOTONIC, 0, time, left));
}

int usleep(useconds_t microseconds) {
    const timespec time = later_by({}, microseconds * 1e-6);
    return nanosleep(&time, nullptr);
}

unsigned sleep(unsigned seconds) {
    timespec time{seconds, 0};
    return nanosleep(&time, &time) == 0 ? 0 : static_cast<unsigned>(time.tv_sec);
}

// To wait again might miss a signal, and these may wake for no reason.
int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* deadline) {
    static auto* const real =
        next_function<int(pthread_cond_t*, pthread_mutex_t*, clockid_t, const timespec*)>("pthread_cond_clockwait");
    return wait_by(clock, deadline, [&](const timespec* until) { return real(condition, mutex, clock, until); }, 0);
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* deadline) {
    // Without the version, an older C library gives its oldest.
    static auto* const real = reinterpret_cast<int (*)(pthread_cond_t*, pthread_mutex_t*, const timespec*)>(
        dlvsym(RTLD_NEXT, "pthread_cond_timedwait", "GLIBC_2.3.2"));
    return wait_by(
        clock_meant_by(deadline), deadline, [&](const timespec* until) { return real(condition, mutex, until); }, 0);
}

int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock, const timespec* deadline) noexcept {
    static auto* const real = next_function<ClockedWait<pthread_mutex_t>>("pthread_mutex_clocklock");
    return lock_by(real, mutex, clock, deadline);
}

int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* deadline) noexcept {
    static auto* const real = next_function<TimedWait<pthread_mutex_t>>("pthread_mutex_timedlock");
    return lock_by(real, mutex, deadline);
}

int pthread_rwlock_clockrdlock(pthread_rwlock_t* lock, clockid_t clock, const timespec* deadline) noexcept {
    static auto* const real = next_function<ClockedWait<pthread_rwlock_t>>("pthread_rwlock_clockrdlock");
    return lock_by(real, lock, clock, deadline);
}

int pthread_rwlock_timedrdlock(pthread_rwlock_t* lock, const timespec* deadline) noexcept {
    static auto* const real = next_function<TimedWait<pthread_rwlock_t>>("pthread_rwlock_timedrdlock");
    return lock_by(real, lock, deadline);
}

int pthread_rwlock_clockwrlock(pthread_rwlock_t* lock, clockid_t clock, const timespec* deadline) noexcept {
    static auto* const real = next_function<ClockedWait<pthread_rwlock_t>>("pthread_rwlock_clockwrlock");
    return lock_by(real, lock, clock, deadline);
}

int pthread_rwlock_timedwrlock(pthread_rwlock_t* lock, const timespec* deadline) noexcept {
    static auto* const real = next_function<TimedWait<pthread_rwlock_t>>("pthread_rwlock_timedwrlock");
    return lock_by(real, lock, deadline);
}

int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* deadline) {
    static auto* const real = next_function<ClockedWait<sem_t>>("sem_clockwait");
    return with_errno(
        wait_by(clock, deadline, [&](const timespec* until) { return error_of(real(semaphore, clock, until)); }));
}

int sem_timedwait(sem_t* semaphore, const timespec* deadline) {
    static auto* const real = next_function<TimedWait<sem_t>>("sem_timedwait");
    return with_errno(
        wait_by(CLOCK_REALTIME, deadline, [&](const timespec* until) { return error_of(real(semaphore, until)); }));
}

int pthread_clockjoin_np(pthread_t thread, void** result, clockid_t clock, const timespec* deadline) {
    static auto* const real = next_function<int(pthread_t, void**, clockid_t, const timespec*)>("pthread_clockjoin_np");
    return wait_by(clock, deadline, [&](const timespec* until) { return real(thread, result, clock, until); });
}

int pthread_timedjoin_np(pthread_t thread, void** result, const timespec* deadline) {
    static auto* const real = next_function<int(pthread_t, void**, const timespec*)>("pthread_timedjoin_np");
    return wait_by(CLOCK_REALTIME, deadline, [&](const timespec* until) { return real(thread, result, until); });
}

// The C++ library's futures and semaphores wait on a futex through this.
long syscall(long number, ...) noexcept {
    static auto* const real = next_function<long(long, ...)>("syscall");
    std::array<long, 6> given{};
    va_list list;
    va_start(list, number);
    for (long& argument : given) argument = va_arg(list, long);
    va_end(list);
    const auto make = [&](long fourth) {
        return real(number, given[0], given[1], given[2], fourth, given[4], given[5]);
    };
    const auto operation = static_cast<int>(given[1]);
    if (number != SYS_futex || (operation & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET) return make(given[3]);
    const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    return with_errno(wait_by(clock, reinterpret_cast<const timespec*>(given[3]),
                              [&](const timespec* until) { return error_of(make(reinterpret_cast<long>(until))); }));
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop

}  // namespace warpchalk::runtime
