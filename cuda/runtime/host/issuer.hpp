// Who issues an event: which host thread, and into which stream.
#pragma once

#include <vector>

#include "sim/model/recording.hpp"

namespace warpchalk::runtime {

// These two are fit for a signal handler.
StreamId current_stream();
u32 current_thread();

// While it lives, this thread's events are that stream's work.
class InStream {
public:
    explicit InStream(StreamId stream, u32 issuing_thread = current_thread());
    ~InStream();
    InStream(const InStream&) = delete;
    InStream& operator=(const InStream&) = delete;

private:
    StreamId outer_;
    u32 outer_thread_;
};

// Host threads are told apart only if starting and joining are all that orders them. Otherwise each counts as thread
// 0, so that what one has waited for, all have.
void tell_threads_apart();

// The starts and joins since the last time, as waits.
std::vector<HostEvent> take_thread_events();

}  // namespace warpchalk::runtime
