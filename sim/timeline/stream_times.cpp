#include "sim/timeline/stream_times.hpp"

#include <algorithm>

namespace warpchalk::timeline {
namespace {

constexpr std::size_t most_queued = 1024;

}  // namespace

void StreamTimes::add_stream(StreamId stream, StreamKind kind) {
    streams_[stream].blocking = kind == StreamKind::blocking || kind == StreamKind::per_thread;
}

Task StreamTimes::submit(StreamId id, double issued, const Job& job, After also) {
    Stream& stream = streams_[id];
    const bool changes_engine =
        job.engine != Engine::none && stream.last_engine != Engine::none && job.engine != stream.last_engine;
    if (job.engine != Engine::none) stream.last_engine = job.engine;
    Task elsewhere = stream.blocking ? streams_[legacy_stream_id].last : no_task;
    if (id == legacy_stream_id) {
        for (const StreamId other : std::exchange(ahead_, {})) {
            elsewhere = engines_.join(elsewhere, streams_[other].last);
            streams_[other].ahead_of_legacy = false;
        }
    } else if (stream.blocking && !std::exchange(stream.ahead_of_legacy, true)) {
        ahead_.push_back(id);
    }
    const std::array after{After{stream.last, changes_engine ? gaps_.other_engine : 0},
                           After{elsewhere, gaps_.other_stream}, also};
    return stream.last = engines_.add(job, issued, after);
}

void StreamTimes::extend(StreamId stream, Task task) {
    Task& last = streams_[stream].last;
    last = engines_.join(last, task);
}

void StreamTimes::keep_within_reach(StreamId id, u32 thread) {
    Stream& stream = streams_[id];
    stream.queued.push_back(stream.last);
    if (stream.queued.size() <= most_queued) return;
    host(thread) = std::max(host(thread), engines_.end_of(stream.queued.front()));
    stream.queued.pop_front();
}

Task StreamTimes::awaited_by(const host::Wait& wait) {
    if (wait.awaited == host::Awaited::event) return events_[wait.id];
    Task task = streams_[wait.id].last;
    if (wait.id != legacy_stream_id) return task;
    for (const StreamId other : ahead_) task = engines_.join(task, streams_[other].last);
    return task;
}

void StreamTimes::wait(u32 thread, Task task) {
    if (task != no_task) host(thread) = std::max(host(thread), engines_.end_of(task) + gaps_.wake);
}

void StreamTimes::wait(u32 thread, const host::Wait& awaited) {
    using enum host::Awaited;
    if (awaited.awaited == stream || awaited.awaited == event) return wait(thread, awaited_by(awaited));
    const double ended = awaited.awaited == device ? engines_.end_of_all() + gaps_.wake : host(awaited.id);
    host(thread) = std::max(host(thread), ended);
}

}  // namespace warpchalk::timeline
