// The parts of a GPU that work in parallel: its SMs, and a copy engine for each direction. Each takes its tasks in the
// order in which they become ready. Time is run forward only as far as is asked, since a later task may yet slow an
// earlier one. Not modelled: priorities of streams, and a queue of the hardware that several streams share.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::timeline {

enum class Engine : u8 { sms, copy_in, copy_out, none };

using Task = u32;
inline constexpr Task no_task = 0;  // It has ended at time 0.

struct Job {
    Engine engine = Engine::none;
    double seconds = 0;         // If nothing else runs.
    double gap = 0;             // Before it starts, in which it takes up no engine.
    double share = 1;           // Of its engine. With less than that left over, it runs slower in proportion.
    double pace_both_ways = 1;  // Of a copy, while another goes the other way.
};

struct After {
    Task task = no_task;
    double delay = 0;
};

class Engines {
public:
    Task add(const Job& job, double not_before, std::span<const After> after);
    // Ends when both have.
    Task join(Task first, Task second);

    double end_of(Task task);
    // Of one that has ended.
    double start_of(Task task) const { return tasks_[task].start; }
    double end_of_all();

private:
    struct State {
        Job job;           // Its seconds are those that are left.
        double start = 0;  // Until it has started, the earliest that it may.
        double end = 0;
        u32 awaited = 0;
        u32 first_link = 0;
        bool started = false;
        bool ended = false;
    };
    struct Link {
        Task follower = no_task;
        u32 next = 0;
        double delay = 0;
    };
    struct Queue {
        std::deque<Task> tasks;
        double last_end = 0;
        double last_large_end = 0;
    };
    struct Running {
        Task task = no_task;
        double pace = 0;
    };
    using Arrival = std::pair<double, Task>;

    Queue& queue_of(Engine engine) { return queues_[static_cast<std::size_t>(engine)]; }
    void release(Task task);
    void end(Task task, double time);
    void admit(Task task);
    void share_out();
    bool step();

    std::vector<State> tasks_{{.ended = true}};
    std::vector<Link> links_{{}};
    std::vector<Task> released_;
    std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> arrivals_;
    std::array<Queue, 3> queues_;
    std::vector<Running> running_;
    double now_ = 0;
    double last_end_ = 0;
};

}  // namespace warpchalk::timeline
