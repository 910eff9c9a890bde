// The time that one of the program's threads has come to: what its own code has taken, and what the model gives for its
// calls. This is the arithmetic alone; `program_clock` reads this computer's clocks for it.
#pragma once

#include "sim/base/types.hpp"

namespace warpchalk::runtime {

// What begins or ends a stretch of the program's own code.
enum class Border : u8 { call, event_record, trap, reading };

// In seconds.
struct Times {
    double wall = 0;
    double thread_cpu = 0;
    double process_cpu = 0;
};

// Of this computer. While the simulator runs on any thread, `wall` and `process_cpu` stand still.
struct Usage : Times {
    s64 blockings = 0;  // How often the thread has given up its core, to sleep or to wait.
};

class ThreadTime {
public:
    void start(const Times& shown, const Usage& now);
    const Times& shown() const { return shown_; }
    const Usage& usage() const { return usage_; }

    void begin_stretch(Border border, const Usage& now);
    // `latest` is the furthest that any thread has come. A thread that has waited may have waited for that one.
    void end_stretch(Border border, const Usage& now, double latest);

    // A thread that waits for the GPU spins, so this is processor time too.
    void pass(double seconds);
    void set_wall(double seconds) { shown_.wall = seconds; }
    void set_process_cpu(double seconds) { shown_.process_cpu = seconds; }

private:
    Times shown_;
    Usage usage_;
    Border border_ = Border::reading;
    double quickest_trap_ = 1;
};

}  // namespace warpchalk::runtime
