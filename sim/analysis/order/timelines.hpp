// What each stream and each host thread has waited for, as vector clocks.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/model/recording.hpp"

namespace warpchalk::order {

// A stream's operations count from 1.
struct Stamp {
    StreamId stream = no_stream;
    u64 time = 0;

    bool covers(Stamp other) const { return stream == other.stream && time >= other.time; }
};

// The latest operation of each of some streams.
class Clock {
public:
    bool covers(Stamp stamp) const;
    void join(Stamp stamp);
    void join(const Clock& other);
    template <class Test>
    void drop_if(Test test) {
        std::erase_if(stamps_, test);
    }
    const std::vector<Stamp>& stamps() const { return stamps_; }

private:
    std::vector<Stamp> stamps_;  // By stream.
};

// A stream or, with none, a host thread.
struct Actor {
    StreamId stream = no_stream;
    u32 thread = 0;
};

class Timelines {
public:
    struct Record {
        Stamp stamp;
        SourceLine where;
    };
    struct Event {
        std::optional<std::string> name;  // None for those that stand for the edges of a graph.
        Clock clock;
        std::optional<Record> latest;
        std::optional<Record> replaced;
    };
    // Kept to tell why it was not enough.
    struct PastWait {
        host::Wait wait;
        std::string call;
        SourceLine where;
        u64 issued = 0;  // How many operations had been, in all streams.
        std::optional<Record> latest;
        std::optional<Record> replaced;
    };
    struct Line {
        Clock clock;  // Without what is done.
        std::optional<PastWait> last_wait;
    };
    struct Stream : Line {
        StreamKind kind = StreamKind::blocking;
        std::string name;
        u64 time = 0;
        u64 done = 0;  // Every host thread has waited for it up to here.
    };

    Timelines();

    // For an event of any kind. Throws InputError if it names a stream that was never made.
    void apply(const HostEvent& event);
    // Begins the next operation of a stream.
    Stamp issue(Actor actor);
    // As if it had waited.
    void learn(Actor actor, const Clock& clock);

    // Whether all that the actor does from now on comes after it.
    bool knows(Actor actor, Stamp stamp) const { return is_done(stamp) || line_of(actor).clock.covers(stamp); }
    bool knows(Actor actor, const Clock& clock) const;
    bool is_done(Stamp stamp) const { return streams_[stamp.stream].done >= stamp.time; }

    const Line& line_of(Actor actor) const;
    const std::vector<Stream>& streams() const { return streams_; }  // By StreamId.
    const std::map<u32, Event>& events() const { return events_; }
    u64 issued() const { return issued_; }

private:
    Line& line_to_change(Actor actor);
    Stream& stream_at(StreamId id);
    void record(const host::RecordEvent& record, const HostEvent& event);
    void wait(const host::Wait& wait, const HostEvent& event);
    Clock clock_awaited(const host::Wait& wait);
    void note_what_is_done();
    void trim(Clock& clock) const;

    std::vector<Stream> streams_;
    std::map<u32, Event> events_;
    std::map<u32, Line> threads_;  // Those that have not been joined.
    Clock blocking_;               // Of the blocking streams, since the legacy stream last waited for them.
    Clock all_;
    u64 issued_ = 0;
};

}  // namespace warpchalk::order
