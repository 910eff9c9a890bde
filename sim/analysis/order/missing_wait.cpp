#include "sim/analysis/order/missing_wait.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"

namespace warpchalk::order {
namespace {

bool is_made_by_user(const Timelines::Stream& stream) {
    return stream.kind == StreamKind::blocking || stream.kind == StreamKind::non_blocking;
}

// As code would name it. Empty if several were made under its name, as in a loop.
std::string own_name(const Timelines& timelines, StreamId id) {
    const Timelines::Stream& stream = timelines.streams()[id];
    if (id == legacy_stream_id) return "0";
    if (stream.kind == StreamKind::per_thread) return "";
    return std::ranges::count(timelines.streams(), stream.name, &Timelines::Stream::name) == 1 ? stream.name : "";
}

class Diagnoser {
public:
    explicit Diagnoser(const OrderEvidence& evidence)
        : evidence_(evidence),
          timelines_(evidence.timelines),
          earlier_(*evidence.conflict.earlier->operation),
          later_(*evidence.conflict.later->operation),
          from_(evidence.conflict.later->where) {}

    Diagnosis diagnosis() {
        if (evidence_.related) {
            diagnose_family();
        } else {
            tell_streams();
            tell_early_return();
            if (!tell_vain_wait(later_.actor) && later_.actor.stream != no_stream)
                tell_vain_wait({.thread = later_.actor.thread});
            if (result_.cure.empty()) prescribe();
        }
        return std::move(result_);
    }

private:
    template <class... Parts>
    void say(fmt::format_string<Parts...> format, Parts&&... parts) {
        result_.causes.push_back(capitalised(fmt::format(format, std::forward<Parts>(parts)...)));
    }

    std::string title(const Operation& operation) const { return actor_title(timelines_, operation.actor); }
    std::string on(const SourceLine& where) const { return where.known() ? " " + place_text(where, from_) : ""; }
    std::string named(const Operation& operation) const { return noun_of(operation) + on(operation.where()); }
    bool is_in(const Operation& operation, StreamKind kind) const {
        return operation.actor.stream > legacy_stream_id && timelines_.streams()[operation.actor.stream].kind == kind;
    }
    bool is_in_either(StreamKind kind) const { return is_in(earlier_, kind) || is_in(later_, kind); }
    bool is_by_host() const { return later_.actor.stream == no_stream; }

    std::string event_title(u32 event) const {
        const std::string name = timelines_.events().at(event).name.value_or("");
        return name.empty() ? "an event" : fmt::format("event `{}`", name);
    }

    void diagnose_family() {
        if (evidence_.families.is_ancestor(*earlier_.member, *later_.member)) {
            say("a grid runs on beside what its threads launch, and it gets to that access only after the launch.");
            result_.cure =
                "Write the child's input before the launch, with a __syncthreads() if other threads write it. To "
                "use its results, launch another kernel into cudaStreamTailLaunch.";
        } else {
            say("both were asked for by kernels, in different streams. Each block has a default stream of its own.");
            result_.cure =
                "Launch both from one block into one stream, or launch the second into cudaStreamTailLaunch.";
        }
    }

    void tell_streams() {
        if (is_by_host()) {
            say("{} is in {}, and {} has not waited for it.", named(earlier_), title(earlier_), title(later_));
        } else {
            say("{} is in {}, and {} is in {}, which does not wait for it.", named(earlier_), title(earlier_),
                named(later_), title(later_));
        }
        const auto is_legacy = [](const Operation& operation) { return operation.actor.stream == legacy_stream_id; };
        if (is_in_either(StreamKind::non_blocking) && (is_legacy(earlier_) || is_legacy(later_)))
            say("the default stream and one made with cudaStreamNonBlocking do not wait for each other.");
        if (is_in_either(StreamKind::per_thread) && !is_by_host())
            say("a per-thread default stream waits for no other stream but the legacy one.");
        if (earlier_.actor.thread != later_.actor.thread)
            say("two host threads issue them, and what one thread waits for does not hold up another.");
        const auto is_numbered = [&](const Operation& operation) {
            const StreamId id = operation.actor.stream;
            return id != no_stream && is_made_by_user(timelines_.streams()[id]) && own_name(timelines_, id).empty();
        };
        if (is_numbered(earlier_) || is_numbered(later_)) say("streams count from 1, in the order of their making.");
    }

    void tell_early_return() {
        const std::string& call = earlier_.call;
        if (call.ends_with("Async") || !(call.starts_with("cudaMemcpy") || call.starts_with("cudaMemset"))) return;
        say("despite its name, {} can return before the device's memory has been written.", call);
    }

    bool tell_vain_wait(Actor waiter) {
        const std::optional<Timelines::PastWait>& past = timelines_.line_of(waiter).last_wait;
        if (!past || past->issued < earlier_.issued) return false;
        const std::string wait = past->call + on(past->where);
        if (past->wait.awaited == host::Awaited::stream) {
            if (past->call.ends_with("Synchronize") || past->call.ends_with("Query"))
                say("the {} waits only for {}.", wait, actor_title(timelines_, {past->wait.id}));
            return true;
        }
        const std::string event = event_title(past->wait.id);
        const std::string record = fmt::format("in {}, after {} and before the wait", title(earlier_), named(earlier_));
        if (!past->latest) {
            say("the {} waits for nothing, since {} has not been recorded by then.", wait, event);
            result_.cure = fmt::format("Call cudaEventRecord {}.", record);
        } else if (past->replaced && past->replaced->stamp.covers(earlier_.stamp)) {
            say("{} was recorded after it{}, but then again in {}. The {} sees only the latest record.", event,
                on(past->replaced->where), actor_title(timelines_, {past->latest->stamp.stream}), wait);
            result_.cure = "Give each stream an event of its own and wait for all of them, or wait after each record.";
        } else if (past->latest->stamp.stream == earlier_.stamp.stream) {
            say("the {} does not cover it, since {} was recorded before it{}.", wait, event, on(past->latest->where));
            result_.cure = fmt::format("Record the event {}.", record);
        } else {
            say("the {} does not cover it, since {} was recorded in {}.", wait, event,
                actor_title(timelines_, {past->latest->stamp.stream}));
            return true;
        }
        result_.call = "cudaEventRecord";
        return true;
    }

    // One that marks a place after the earlier operation, and has a name of its own.
    std::string ready_event() const {
        const auto& events = timelines_.events();
        for (const auto& [number, event] : events) {
            if (!event.name || !event.latest || !event.latest->stamp.covers(earlier_.stamp)) continue;
            const auto is_namesake = [&name = event.name](const auto& other) { return other.second.name == name; };
            if (std::ranges::count_if(events, is_namesake) == 1) return *event.name;
        }
        return "";
    }

    void prescribe() {
        const std::string source = own_name(timelines_, earlier_.actor.stream);
        const std::string before = "before " + named(later_);
        if (is_by_host()) {
            const bool whole = source.empty() || earlier_.actor.stream == legacy_stream_id;
            result_.call = whole ? "cudaDeviceSynchronize" : "cudaStreamSynchronize";
            result_.cure = fmt::format("Call {}({}) {}.", result_.call, whole ? "" : source, before);
            return;
        }
        if (is_in_either(StreamKind::graph_branch)) {
            result_.call = "cudaGraphAddDependencies";
            result_.cure =
                "Two nodes of a graph need a path of edges between them: add one with cudaGraphAddDependencies or, "
                "while capturing, with cudaEventRecord and cudaStreamWaitEvent. Work outside the graph must wait for "
                "the stream that it is launched into.";
            return;
        }
        result_.call = "cudaStreamWaitEvent";
        const std::string event = ready_event();
        const std::string waiter = own_name(timelines_, later_.actor.stream);
        const std::string wait =
            waiter.empty() ? fmt::format("make {} wait for {} with cudaStreamWaitEvent", title(later_),
                                         event.empty() ? "it" : fmt::format("`{}`", event))
                           : fmt::format("call cudaStreamWaitEvent({}, {})", waiter, event.empty() ? "event" : event);
        result_.cure = event.empty() ? fmt::format("Record an event in {} after {}, and {} {}.", title(earlier_),
                                                   named(earlier_), wait, before)
                                     : fmt::format("{} {}.", capitalised(wait), before);
        result_.cure += later_.kind == Operation::Kind::free ? " Or free it in the stream that uses it last."
                                                             : " Or put both in one stream.";
        if (!evidence_.conflict.later->role.reads && later_.kind != Operation::Kind::free &&
            earlier_.kind != Operation::Kind::allocation)
            result_.cure += " If they are meant to overlap, give each stream memory of its own.";
    }

    const OrderEvidence& evidence_;
    const Timelines& timelines_;
    const Operation& earlier_;
    const Operation& later_;
    const SourceLine& from_;
    Diagnosis result_;
};

}  // namespace

std::string actor_title(const Timelines& timelines, Actor actor) {
    if (actor.stream == no_stream) return "the host";
    if (actor.stream == legacy_stream_id) return "the default stream";
    const auto first = timelines.streams().begin() + legacy_stream_id + 1;
    const auto own = timelines.streams().begin() + actor.stream;
    if (own->kind == StreamKind::graph_branch) return "a branch of a graph";
    if (own->kind == StreamKind::per_thread)
        return fmt::format("per-thread default stream {}",
                           std::ranges::count(first, own + 1, own->kind, &Timelines::Stream::kind));
    const std::string name = own_name(timelines, actor.stream);
    return name.empty() ? fmt::format("stream {}", std::count_if(first, own + 1, is_made_by_user))
                        : fmt::format("stream `{}`", name);
}

std::string noun_of(const Operation& operation) {
    switch (operation.kind) {
        case Operation::Kind::launch:
            return "the launch";
        case Operation::Kind::copy:
            return "the copy";
        case Operation::Kind::fill:
            return "the memset";
        case Operation::Kind::library_call:
            return "the call to " + operation.call;
        case Operation::Kind::allocation:
            return "the allocation";
        case Operation::Kind::free:
            return "the free";
        case Operation::Kind::host_code:
            break;
    }
    return operation.actor.stream == no_stream ? "the host's access" : "the host function's access";
}

std::string place_text(const SourceLine& where, const SourceLine& from) {
    if (!where.known()) return "";
    return where.file == from.file ? fmt::format("on line {}", where.line)
                                   : fmt::format("at {}:{}", where.file, where.line);
}

Diagnosis diagnose(const OrderEvidence& evidence) {
    return Diagnoser(evidence).diagnosis();
}

}  // namespace warpchalk::order
