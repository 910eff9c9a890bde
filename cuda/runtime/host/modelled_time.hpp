// Keeps the program's clocks and the simulation's timeline in step. With `--clock real` it is never started, and does
// nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/device/simulation.hpp"

namespace warpchalk::timeline {
class StreamTimes;
}

namespace warpchalk::runtime {

// Whoever uses it holds the session's lock.
class ModelledTime {
public:
    void start(const Machine& machine);
    void follow(timeline::Timekeeper& timekeeper);

    // Around an event that this thread applies.
    void before(const HostEvent& event);
    void after(const HostEvent& event);

    // These three take this thread's time, and are no events.
    void start_up();
    void pass_idle_call();
    void wait_again(const host::Wait& wait);

    // For a host function, which takes its stream's time.
    double end_of_stream(StreamId stream);
    void hold_stream_until(StreamId stream, double time);

    // In seconds. Empty with `--clock real`.
    std::optional<double> between(u32 first_event, u32 last_event);

    // On the times that the program has read.
    std::vector<std::string> remarks() const;

private:
    const Machine* machine_ = nullptr;
    timeline::Timekeeper* timekeeper_ = nullptr;
    timeline::StreamTimes* streams_ = nullptr;
    bool started_up_ = false;
    bool read_events_ = false;
};

}  // namespace warpchalk::runtime
