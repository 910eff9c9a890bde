// What each piece of work must follow, by the rules of streams and events, and when each host thread gets to it.
#pragma once

#include <map>

#include "sim/model/costs.hpp"
#include "sim/model/recording.hpp"
#include "sim/timeline/engines.hpp"

namespace warpchalk::timeline {

class StreamTimes {
public:
    explicit StreamTimes(const Gaps& gaps) : gaps_(gaps) { streams_[legacy_stream_id]; }

    void add_stream(StreamId stream, StreamKind kind);
    double& host(u32 thread) { return hosts_[thread]; }
    Engines& engines() { return engines_; }
    const Engines& engines() const { return engines_; }

    // `issued` is when its call ended.
    Task submit(StreamId stream, double issued, const Job& job, After also = {});
    // The stream's later work also follows that task.
    void extend(StreamId stream, Task task);
    // A host that is too far ahead of the stream waits for it.
    void keep_within_reach(StreamId stream, u32 thread);

    void mark(u32 event, Task task) { events_[event] = task; }
    // Of a stream or an event.
    Task awaited_by(const host::Wait& wait);
    void wait(u32 thread, const host::Wait& wait);
    void wait(u32 thread, Task task);

private:
    struct Stream {
        bool blocking = false;
        bool ahead_of_legacy = false;  // It is among `ahead_`.
        Task last = no_task;
        Engine last_engine = Engine::none;
        std::deque<Task> queued;
    };

    const Gaps& gaps_;
    Engines engines_;
    std::map<StreamId, Stream> streams_;
    std::vector<StreamId> ahead_;  // Blocking streams with work that the legacy stream has yet to follow.
    std::map<u32, Task> events_;
    std::map<u32, double> hosts_;
};

}  // namespace warpchalk::timeline
