#include "cuda/runtime/clock/program_clock.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "cuda/runtime/traps/signals.hpp"

namespace warpchalk::runtime {
namespace {

// Asking Linux for more than the time costs system calls. A stretch this short cannot have lost its core for long.
constexpr double shortest_looked_into = 10e-6;

double real_seconds(clockid_t clock) {
    timespec time{};
    real_clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

// One of this computer's clocks, less the time for which it was held. One word holds its state, so it needs no lock:
// a negative value is its reading while it is held, and any other is how far it lags.
class Stopwatch {
public:
    explicit constexpr Stopwatch(clockid_t clock) : clock_(clock) {}

    double read() const { return read(real_seconds(clock_)); }
    double read(double real) const {
        const double state = state_.load();
        return state < 0 ? -state : real - state;
    }
    bool is_held() const { return state_.load() < 0; }
    void hold() { state_ = -read(); }
    void release() {
        if (is_held()) state_ = std::max(real_seconds(clock_) + state_.load(), 0.0);
    }
    void reset() { state_ = 0; }

private:
    clockid_t clock_;
    std::atomic<double> state_ = 0;
};

struct ProcessClocks {
    std::atomic<bool> started = false;
    Stopwatch wall{CLOCK_MONOTONIC};
    Stopwatch cpu{CLOCK_PROCESS_CPUTIME_ID};
    std::atomic<bool> cpu_wanted = false;  // It is dear to read, so it runs only once the program has asked.
    std::atomic<double> latest = 0;        // The furthest that any thread has come.
    std::atomic<double> latest_at = 0;     // By `wall`.
    std::atomic<double> latest_cpu = 0;
    std::atomic<bool> was_read = false;
    std::atomic<bool> called_since = false;
    std::atomic<bool> timed_a_call = false;
};

struct ThreadsClock {
    ThreadTime time;
    u32 depth = 0;  // Within the runtime.
    bool known = false;
    bool of_runtime = false;
    bool reckoning = false;  // A signal handler that finds this set must leave the rest alone.
    bool counts_process = false;
    double real_at_border = 0;
};

constinit ProcessClocks process_clocks;
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadsClock threads_clock;

double raise_to(std::atomic<double>& highest, double value) {
    double seen = highest.load();
    while (seen < value && !highest.compare_exchange_weak(seen, value)) {
    }
    return std::max(seen, value);
}

Usage usage_at(double real) {
    rusage counts{};
    getrusage(RUSAGE_THREAD, &counts);
    return {{process_clocks.wall.read(real), real_seconds(CLOCK_THREAD_CPUTIME_ID),
             threads_clock.counts_process ? process_clocks.cpu.read() : 0},
            counts.ru_nvcsw};
}

Usage usage_at_end_of_stretch(double real) {
    const double taken = real - threads_clock.real_at_border;
    if (taken >= shortest_looked_into) return usage_at(real);
    Usage usage = threads_clock.time.usage();
    usage.wall = process_clocks.wall.read(real);
    usage.thread_cpu += taken;
    usage.process_cpu += threads_clock.counts_process ? taken : 0;
    return usage;
}

void publish() {
    const double own = threads_clock.time.shown().wall;
    if (raise_to(process_clocks.latest, own) == own) process_clocks.latest_at = threads_clock.time.usage().wall;
}

class Reckoning {
public:
    Reckoning() { set(true); }
    ~Reckoning() { set(false); }
    Reckoning(const Reckoning&) = delete;
    Reckoning& operator=(const Reckoning&) = delete;

private:
    static void set(bool on) {
        std::atomic_signal_fence(std::memory_order_seq_cst);
        threads_clock.reckoning = on;
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }
};

void end_stretch(Border border) {
    const Reckoning reckoning;
    const double real = real_seconds(CLOCK_MONOTONIC);
    if (std::exchange(threads_clock.known, true)) {
        threads_clock.time.end_stretch(border, usage_at_end_of_stretch(real), process_clocks.latest);
    } else {
        const Usage now = usage_at(real);
        const double since = std::max(now.wall - process_clocks.latest_at, 0.0);
        threads_clock.time.start({process_clocks.latest + since, now.thread_cpu}, now);
    }
    threads_clock.real_at_border = real;
    publish();
}

void begin_stretch(Border border) {
    const Reckoning reckoning;
    threads_clock.known = true;
    threads_clock.real_at_border = real_seconds(CLOCK_MONOTONIC);
    threads_clock.time.begin_stretch(border, usage_at(threads_clock.real_at_border));
    publish();
}

bool keeps_time() {
    return process_clocks.started && !threads_clock.reckoning;
}

// False in a signal handler that has interrupted the runtime.
bool end_stretch_to_read() {
    if (threads_clock.depth != 0 || !keeps_time()) return false;
    end_stretch(Border::reading);
    return true;
}

}  // namespace

int real_clock_gettime(clockid_t clock, timespec* time) {
    static auto* const real = next_function<int(clockid_t, timespec*)>("clock_gettime");
    return real(clock, time);
}

void start_program_clocks() {
    process_clocks.latest_at = process_clocks.wall.read();
    process_clocks.started = true;
    end_stretch(Border::reading);
}

void restart_program_clocks() {
    if (!process_clocks.started) return;
    process_clocks.wall.release();
    process_clocks.cpu.reset();
    process_clocks.latest_cpu = 0;
    threads_clock.time.start({std::max(threads_clock.time.shown().wall, process_clocks.latest.load())},
                             {{threads_clock.time.usage().wall}, -1});
}

bool program_clocks_started() {
    return process_clocks.started;
}

InRuntime::InRuntime(Border border) : border_(border) {
    if (threads_clock.depth++ == 0 && keeps_time()) end_stretch(border);
}

InRuntime::~InRuntime() {
    if (threads_clock.depth == 1 && keeps_time()) begin_stretch(border_);
    --threads_clock.depth;
}

InCallback::InCallback(double time) : depth_(threads_clock.depth), callers_time_(threads_time()) {
    threads_clock.time.set_wall(std::max(time, callers_time_));
    if (keeps_time()) begin_stretch(Border::call);
    threads_clock.depth = 0;
}

double InCallback::end() {
    threads_clock.depth = depth_;
    if (!std::exchange(ended_, true) && keeps_time()) end_stretch(Border::call);
    return threads_clock.time.shown().wall;
}

InCallback::~InCallback() {
    end();
    threads_clock.time.set_wall(callers_time_);
}

void become_runtimes_thread() {
    threads_clock.depth = 1;
    threads_clock.of_runtime = true;
}

bool is_in_runtime() {
    return threads_clock.depth != 0;
}

bool is_runtimes_thread() {
    return threads_clock.of_runtime && is_in_runtime();
}

void hold_program_clocks() {
    if (!process_clocks.started) return;
    process_clocks.wall.hold();
    if (process_clocks.cpu_wanted) process_clocks.cpu.hold();
}

void release_program_clocks() {
    process_clocks.wall.release();
    process_clocks.cpu.release();
}

bool program_clocks_held() {
    return process_clocks.wall.is_held();
}

double threads_time() {
    const double own = threads_clock.time.shown().wall;
    return threads_clock.of_runtime ? std::max(own, process_clocks.latest.load()) : own;
}

void pass_time_until(double time) {
    const double more = time - threads_time();
    if (more <= 0) return;
    threads_clock.time.pass(more);
    if (process_clocks.was_read) process_clocks.called_since = true;
}

void count_time_in_runtime() {
    if (process_clocks.started && !threads_clock.of_runtime)
        threads_clock.time.pass(real_seconds(CLOCK_MONOTONIC) - threads_clock.real_at_border);
}

double read_wall_clock() {
    const bool free = end_stretch_to_read();
    const double time = process_clocks.latest;
    if (free) threads_clock.time.set_wall(time);
    return time;
}

double read_thread_clock() {
    end_stretch_to_read();
    return threads_clock.time.shown().thread_cpu;
}

double read_process_clock() {
    if (!end_stretch_to_read()) return process_clocks.latest_cpu;
    if (!std::exchange(threads_clock.counts_process, true)) {
        process_clocks.cpu_wanted = true;
        threads_clock.time.set_process_cpu(threads_clock.time.shown().thread_cpu);
        begin_stretch(Border::reading);
    }
    const double time = raise_to(process_clocks.latest_cpu, threads_clock.time.shown().process_cpu);
    threads_clock.time.set_process_cpu(time);
    return time;
}

void note_reading() {
    if (process_clocks.called_since) process_clocks.timed_a_call = true;
    process_clocks.was_read = true;
}

bool has_timed_a_call() {
    return process_clocks.timed_a_call;
}

}  // namespace warpchalk::runtime
