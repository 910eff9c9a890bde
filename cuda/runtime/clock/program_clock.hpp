// The clocks that the program sees, unless it has `--clock real`. Times are in seconds since they were started.
// All of this is fit for a signal handler.
#pragma once

#include <ctime>

#include "cuda/runtime/clock/thread_time.hpp"

namespace warpchalk::runtime {

// On the program's first thread, before it has others.
void start_program_clocks();
// In the child of a `fork`.
void restart_program_clocks();
bool program_clocks_started();

// While one lives, this thread runs the runtime's code: its time stands still, and it reads this computer's clocks.
class InRuntime {
public:
    explicit InRuntime(Border border);
    ~InRuntime();
    InRuntime(const InRuntime&) = delete;
    InRuntime& operator=(const InRuntime&) = delete;

private:
    Border border_;
};

// Within a call, the program's own code runs as if on another thread, which has come to that time.
class InCallback {
public:
    explicit InCallback(double time);
    ~InCallback();
    InCallback(const InCallback&) = delete;
    InCallback& operator=(const InCallback&) = delete;

    // Gives the time that it has come to.
    double end();

private:
    u32 depth_;
    double callers_time_;
    bool ended_ = false;
};

// For a thread that the runtime has started, which never runs the program's code but in a callback.
void become_runtimes_thread();
bool is_in_runtime();
bool is_runtimes_thread();

// While the simulator runs on one thread, no time passes for the others either. For the holder of the session's lock.
void hold_program_clocks();
void release_program_clocks();
bool program_clocks_held();

// These three are for a thread within the runtime.
double threads_time();
void pass_time_until(double time);
// A host that polls what only another thread or a timeout can change must get there in this computer's time.
void count_time_in_runtime();

// Each is the end of a stretch of the program's code, and never less than an earlier answer.
double read_wall_clock();
double read_thread_clock();
double read_process_clock();
// The program has read a clock, then made a call that took time, and read one again.
void note_reading();
bool has_timed_a_call();

// This computer's own.
int real_clock_gettime(clockid_t clock, timespec* time);

}  // namespace warpchalk::runtime
