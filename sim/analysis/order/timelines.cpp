#include "sim/analysis/order/timelines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/base/error.hpp"

namespace warpchalk::order {
namespace {

bool waits_for_legacy(StreamKind kind) {
    return kind == StreamKind::blocking || kind == StreamKind::per_thread;
}

SourceLine line_of_call(const HostEvent& event) {
    return event.callers.empty() ? SourceLine{} : event.callers.front();
}

}  // namespace

bool Clock::covers(Stamp stamp) const {
    const auto own = std::ranges::lower_bound(stamps_, stamp.stream, {}, &Stamp::stream);
    return own != stamps_.end() && own->covers(stamp);
}

void Clock::join(Stamp stamp) {
    const auto own = std::ranges::lower_bound(stamps_, stamp.stream, {}, &Stamp::stream);
    if (own == stamps_.end() || own->stream != stamp.stream) {
        stamps_.insert(own, stamp);
    } else {
        own->time = std::max(own->time, stamp.time);
    }
}

void Clock::join(const Clock& other) {
    for (const Stamp stamp : other.stamps_) join(stamp);
}

Timelines::Timelines() : streams_(legacy_stream_id + 1), threads_{{0, {}}} {}

Timelines::Stream& Timelines::stream_at(StreamId id) {
    if (id == no_stream || id >= streams_.size()) throw InputError(fmt::format("there is no stream {}", id));
    return streams_[id];
}

const Timelines::Line& Timelines::line_of(Actor actor) const {
    static const Line unknown;
    if (actor.stream != no_stream) return streams_.at(actor.stream);
    const auto thread = threads_.find(actor.thread);
    return thread != threads_.end() ? thread->second : unknown;
}

Timelines::Line& Timelines::line_to_change(Actor actor) {
    return actor.stream != no_stream ? stream_at(actor.stream) : threads_[actor.thread];
}

bool Timelines::knows(Actor actor, const Clock& clock) const {
    return std::ranges::all_of(clock.stamps(), [&](Stamp stamp) { return knows(actor, stamp); });
}

void Timelines::trim(Clock& clock) const {
    clock.drop_if([&](Stamp stamp) { return is_done(stamp); });
}

void Timelines::apply(const HostEvent& event) {
    if (const auto* made = std::get_if<host::CreateStream>(&event.action)) {
        if (made->stream != streams_.size())
            throw InputError(fmt::format("stream {} is made out of turn", made->stream));
        streams_.push_back({{}, made->kind, made->name});
    }
    if (const auto* made = std::get_if<host::CreateEvent>(&event.action)) events_[made->event].name = made->name;
    if (event.stream != no_stream) issue({event.stream, event.thread});
    if (const auto* mark = std::get_if<host::RecordEvent>(&event.action)) record(*mark, event);
    if (const auto* awaited = std::get_if<host::Wait>(&event.action)) wait(*awaited, event);
}

Stamp Timelines::issue(Actor actor) {
    Stream& stream = stream_at(actor.stream);
    const Stamp stamp{actor.stream, ++stream.time};
    ++issued_;
    all_.join(stamp);
    Clock clock = line_of({.thread = actor.thread}).clock;
    clock.join(stamp);
    if (actor.stream == legacy_stream_id) {
        clock.join(std::exchange(blocking_, {}));
    } else if (waits_for_legacy(stream.kind)) {
        clock.join(streams_[legacy_stream_id].clock);
    }
    learn(actor, clock);
    return stamp;
}

void Timelines::learn(Actor actor, const Clock& clock) {
    Clock& own = line_to_change(actor).clock;
    own.join(clock);
    trim(own);
    if (actor.stream == no_stream) {
        note_what_is_done();
    } else if (actor.stream != legacy_stream_id && waits_for_legacy(streams_[actor.stream].kind)) {
        blocking_.join(own);
    }
}

void Timelines::note_what_is_done() {
    for (const auto& [number, thread] : threads_) {
        for (const Stamp stamp : thread.clock.stamps()) {
            const auto has_waited = [&](const auto& other) { return other.second.clock.covers(stamp); };
            u64& done = streams_[stamp.stream].done;
            if (done < stamp.time && std::ranges::all_of(threads_, has_waited)) done = stamp.time;
        }
    }
    for (auto& [number, thread] : threads_) trim(thread.clock);
    trim(blocking_);
    trim(all_);
}

void Timelines::record(const host::RecordEvent& record, const HostEvent& event) {
    const Stream& stream = stream_at(event.stream);
    Event& marked = events_[record.event];
    marked.clock = stream.clock;
    marked.replaced = std::exchange(marked.latest, Record{{event.stream, stream.time}, line_of_call(event)});
}

Clock Timelines::clock_awaited(const host::Wait& wait) {
    switch (wait.awaited) {
        case host::Awaited::device:
            return all_;
        case host::Awaited::stream: {
            Clock clock = stream_at(wait.id).clock;
            if (wait.id == legacy_stream_id) clock.join(blocking_);
            return clock;
        }
        case host::Awaited::event:
            return events_[wait.id].clock;
        case host::Awaited::thread_start:
            return line_of({.thread = wait.id}).clock;
        case host::Awaited::thread_end: {
            const auto ended = threads_.extract(wait.id);
            return ended ? ended.mapped().clock : Clock();
        }
    }
    return {};
}

void Timelines::wait(const host::Wait& wait, const HostEvent& event) {
    const Actor actor{event.stream, event.thread};
    learn(actor, clock_awaited(wait));
    const Event* marked = wait.awaited == host::Awaited::event ? &events_[wait.id] : nullptr;
    if (marked != nullptr && marked->name) {
        line_to_change(actor).last_wait = {wait,    event.call,     line_of_call(event),
                                           issued_, marked->latest, marked->replaced};
    } else if (wait.awaited == host::Awaited::stream && actor.stream == no_stream) {
        line_to_change(actor).last_wait = {wait, event.call, line_of_call(event), issued_};
    }
}

}  // namespace warpchalk::order
