#include "gui/model/timing/time_axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "gui/model/run/host_trace.hpp"
#include "gui/model/run/quoted_code.hpp"
#include "gui/model/session/host_stepping.hpp"
#include "gui/model/timing/launch_kinds.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t usual_bars = 16;
constexpr std::size_t most_bars = 96;
constexpr std::size_t most_stream_rows = 8;
// Shares of the time in which the GPU is busy.
constexpr double longest_drawn_gap = 0.25;
constexpr double folded_gap = 0.05;

using Work = std::span<const TimedWork>;

// Work is shown a page at a time. A page ends, if it can, where all before it has finished.
Work page_with(Work all, std::size_t wanted) {
    std::size_t first = 0;
    std::size_t last_rest = 0;
    double busy_until = 0;
    for (std::size_t i = 0; i <= all.size(); ++i) {
        if (i == all.size() || all[i].start > busy_until) {
            if (i - first > usual_bars && last_rest > first) {
                if (wanted < last_rest) return all.subspan(first, last_rest - first);
                first = last_rest;
            }
            last_rest = i;
        }
        if (i == all.size() || i - first == most_bars) {
            if (wanted < i) return all.subspan(first, i - first);
            first = last_rest = i;
        }
        if (i < all.size()) busy_until = std::max(busy_until, all[i].end);
    }
    return {};
}

// The work between the waits for the whole device that come before and after `wanted`.
Work between_waits(Work page, const TimedWork& wanted, const std::vector<TimedCall>& calls) {
    for (const TimedCall& call : calls) {
        if (call.name != "cudaDeviceSynchronize") continue;
        const auto before = static_cast<std::size_t>(
            std::ranges::count_if(page, [&](const TimedWork& work) { return work.issued < call.start; }));
        if (wanted.issued < call.start) return page.first(before);
        page = page.subspan(before);
    }
    return page;
}

std::vector<AxisPiece> spans_of(Work page) {
    std::vector<AxisPiece> spans;
    spans.reserve(page.size());
    for (const TimedWork& work : page) spans.push_back({.start = work.start, .end = work.end});
    return spans;
}

// When some span is under way, in order. Gaps up to `slack` are passed over.
std::vector<AxisPiece> busy_stretches(std::vector<AxisPiece> spans, double slack) {
    std::ranges::sort(spans, {}, &AxisPiece::start);
    std::vector<AxisPiece> joined;
    for (const AxisPiece& span : spans) {
        if (joined.empty() || span.start > joined.back().end + slack) joined.push_back(span);
        joined.back().end = std::max(joined.back().end, span.end);
    }
    return joined;
}

// The work, the calls that issue it, and the events that are recorded close by.
std::vector<AxisPiece> drawn_stretches(const TimedRun& run, Work page, double slack) {
    std::vector<AxisPiece> spans = spans_of(page);
    for (const TimedWork& work : page) {
        const auto call = std::ranges::upper_bound(run.calls, work.issued, {}, &TimedCall::end);
        if (call != run.calls.end() && call->start <= work.issued)
            spans.push_back({.start = call->start, .end = std::min(call->end, work.end)});
    }
    const std::vector<AxisPiece> joined = busy_stretches(spans, slack);
    for (const TimedMark& mark : run.marks) {
        const auto is_near = [&](const AxisPiece& piece) {
            return mark.time >= piece.start - slack && mark.time <= piece.end + slack;
        };
        if (std::ranges::any_of(joined, is_near)) spans.push_back({.start = mark.time, .end = mark.time});
    }
    return busy_stretches(std::move(spans), slack);
}

// Along the axis. A time in a fold is at the end of the piece before it.
double place_of(double time, const std::vector<AxisPiece>& pieces, double length) {
    const auto after = std::ranges::upper_bound(pieces, time, {}, &AxisPiece::start);
    if (after == pieces.begin()) return 0;
    const AxisPiece& piece = *std::prev(after);
    return piece.from + (std::min(time, piece.end) - piece.start) / length;
}

WorkBar::When when_at(std::optional<u64> step, u64 now) {
    return step == now                     ? WorkBar::When::now
           : step.value_or(now + 1) <= now ? WorkBar::When::earlier
                                           : WorkBar::When::later;
}

std::optional<u64> step_among(const std::vector<std::size_t>& steps, std::size_t index) {
    return index < steps.size() && steps[index] != 0 ? std::optional<u64>(steps[index]) : std::nullopt;
}

void add_calls(TimeAxis& axis, const TimedRun& run, double length, const std::vector<std::size_t>& steps, u64 now) {
    constexpr std::size_t most_calls = 4 * most_bars;
    for (std::size_t i = 0; i < run.calls.size() && axis.calls.size() < most_calls; ++i) {
        const TimedCall& call = run.calls[i];
        const auto overlaps = [&](const AxisPiece& piece) { return call.start < piece.end && call.end > piece.start; };
        if (std::ranges::none_of(axis.pieces, overlaps)) continue;
        axis.calls.push_back({.from = place_of(call.start, axis.pieces, length),
                              .to = place_of(call.end, axis.pieces, length),
                              .name = call.name == "cudaLaunchKernel" ? "launch call" : call.name,
                              .time = time_text(call.end - call.start),
                              .when = when_at(step_among(steps, i), now),
                              .step = step_among(steps, i)});
    }
}

void add_marks(TimeAxis& axis, const TimedRun& run, double length, const std::vector<StreamId>& streams) {
    for (const TimedMark& mark : run.marks) {
        const auto holds = [&](const AxisPiece& piece) { return mark.time >= piece.start && mark.time <= piece.end; };
        const auto row = static_cast<std::size_t>(std::ranges::find(streams, mark.stream) - streams.begin());
        if (row < streams.size() && axis.marks.size() < most_bars && std::ranges::any_of(axis.pieces, holds))
            axis.marks.push_back({std::min(row, most_stream_rows - 1), place_of(mark.time, axis.pieces, length)});
    }
}

double length_of(const std::vector<AxisPiece>& pieces) {
    double seconds = 0;
    for (const AxisPiece& piece : pieces) seconds += piece.end - piece.start;
    return seconds;
}

std::string bar_name(const TimedWork& work, const Report& report) {
    constexpr std::array names{"kernel", "copy in", "copy out", "copy", "fill", "pages", "library"};
    if (work.kind == WorkKind::kernel && work.launch && *work.launch < report.launches.size())
        return brief_name(report.launches[*work.launch].kernel);
    return names.at(static_cast<std::size_t>(work.kind));
}

std::vector<StreamId> streams_of(Work page) {
    std::vector<StreamId> streams;
    for (const TimedWork& work : page)
        if (std::ranges::count(streams, work.stream) == 0) streams.push_back(work.stream);
    std::ranges::sort(streams);
    return streams;
}

std::vector<std::string> row_names(const std::vector<StreamId>& streams, const TimedRun& run) {
    std::vector<std::string> names;
    names.reserve(streams.size());
    for (const StreamId stream : streams) {
        const auto named = run.streams.find(stream);
        names.push_back(named != run.streams.end() ? named->second
                        : stream == no_stream      ? "the host"
                                                   : "default stream");
    }
    if (names.size() <= most_stream_rows) return names;
    names.resize(most_stream_rows);
    names.back() = fmt::format("{} others", streams.size() - most_stream_rows + 1);
    return names;
}

// `drawn` takes in the calls that issue the work, which may be far longer than it.
std::string overlap_summary(Work page, double busy, double drawn) {
    double in_turn = 0;
    for (const TimedWork& work : page) in_turn += work.end - work.start;
    if (drawn > 2 * in_turn)
        return fmt::format("Estimated: {} of GPU work, within {} of the CPU's calls", time_text(in_turn),
                           time_text(drawn));
    if (in_turn <= busy * 1.01) return fmt::format("Estimated: {} of GPU work, with no overlap", time_text(busy));
    return fmt::format("Estimated: {} of GPU work, overlapped into {}", time_text(in_turn), time_text(busy));
}

// A scenario's work is no operation of a stream, but each piece is one step.
std::vector<std::size_t> steps_of_work(const Session& session, const Timeline& timeline) {
    using Kind = HostStep::Kind;
    const HostTrace& trace = host_trace(*session.run);
    std::vector<std::size_t> steps;
    if (trace.step_of_operation.empty()) {
        for (std::size_t number = 1; number <= trace.steps.size(); ++number) {
            const Kind kind = trace.step(number).kind;
            if (kind == Kind::copy || kind == Kind::fill || kind == Kind::launch) steps.push_back(number);
        }
        return steps;
    }
    steps.reserve(timeline.work.size());
    for (const TimedWork& work : timeline.work) {
        const bool is_known = work.operation < trace.step_of_operation.size();
        steps.push_back(is_known ? trace.step_of_operation[static_cast<std::size_t>(work.operation)] : 0);
    }
    return steps;
}

std::vector<std::size_t> steps_of_calls(const Session& session, const std::vector<TimedCall>& calls) {
    const HostTrace& trace = host_trace(*session.run);
    std::map<std::string, std::vector<std::size_t>> by_name;
    for (std::size_t number = 1; number <= trace.steps.size(); ++number)
        by_name[trace.step(number).call].push_back(number);
    std::vector<std::size_t> steps;
    steps.reserve(calls.size());
    for (const TimedCall& call : calls) {
        const std::vector<std::size_t>& named = by_name[call.name];
        steps.push_back(call.number < named.size() ? named[static_cast<std::size_t>(call.number)] : 0);
    }
    return steps;
}

struct StreamsMade {
    std::optional<bool> any;
};

}  // namespace

bool shows_time_axis(const Session& session) {
    if (const std::optional<bool> asked = show_options(session.show).axis) return *asked;
    std::optional<bool>& any = session.run->cache<StreamsMade>().any;
    if (!any)
        any = std::ranges::any_of(session.run->replay.recording().events,
                                  [](const HostEvent& event) { return event.stream > legacy_stream_id; });
    return *any && !estimates_withheld(session);
}

bool shows_only_time_axis(const Session& session) {
    const auto option = session.show.find("axis");
    return option != session.show.end() && option->second == "only";
}

void toggle_time_axis(Session& session) {
    const bool shown = shows_time_axis(session);
    session.show["axis"] = shown ? "off" : "on";
}

TimeAxis time_axis(const TimedRun& run, const std::vector<std::size_t>& steps, u64 now,
                   const std::vector<std::size_t>& call_steps, bool since_wait) {
    const Work all = run.report.timeline->work;
    const auto step_of = [&](const TimedWork& work) {
        return step_among(steps, static_cast<std::size_t>(&work - all.data()));
    };
    const auto is_issued = [&](const TimedWork& work) { return step_of(work).value_or(now + 1) <= now; };
    const auto issued = static_cast<std::size_t>(std::ranges::count_if(all, is_issued));
    const std::size_t latest = std::max<std::size_t>(issued, 1) - 1;
    Work page = page_with(all, latest);
    // Other threads' work is not in the order of the main thread's calls.
    if (since_wait && std::ranges::is_sorted(page, {}, &TimedWork::issued))
        page = between_waits(page, all[latest], run.calls);
    const double busy = length_of(busy_stretches(spans_of(page), 0));
    const std::vector<StreamId> streams = streams_of(page);
    TimeAxis axis{.rows = row_names(streams, run), .pieces = drawn_stretches(run, page, busy * longest_drawn_gap)};
    axis.summary = overlap_summary(page, busy, length_of(axis.pieces));

    const double gap = busy * folded_gap;
    const double length = std::max(1e-12, length_of(axis.pieces) + gap * static_cast<double>(axis.pieces.size() - 1));
    double along = 0;
    for (AxisPiece& piece : axis.pieces) {
        piece.from = along / length;
        along += piece.end - piece.start;
        piece.to = along / length;
        along += gap;
    }
    for (const TimedWork& work : page) {
        const auto row = static_cast<std::size_t>(std::ranges::find(streams, work.stream) - streams.begin());
        axis.bars.push_back({.kind = work.kind,
                             .row = std::min(row, most_stream_rows - 1),
                             .from = place_of(work.start, axis.pieces, length),
                             .to = place_of(work.end, axis.pieces, length),
                             .name = bar_name(work, run.report),
                             .time = time_text(work.end - work.start),
                             .when = when_at(step_of(work), now),
                             .step = step_of(work)});
    }
    add_calls(axis, run, length, call_steps, now);
    if (since_wait) std::erase_if(axis.calls, [](const CallBar& call) { return call.when == WorkBar::When::later; });
    add_marks(axis, run, length, streams);
    const double origin = axis.pieces.front().start;
    for (AxisPiece& piece : axis.pieces) piece = {piece.from, piece.to, piece.start - origin, piece.end - origin};
    return axis;
}

TimeAxis time_axis(const Session& session) {
    Timing timing = run_timing(session);
    if (!timing.run) return {std::move(timing)};
    const Report& report = timing.run->report;
    const auto lacking = std::ranges::find_if(
        report.launches, [](const LaunchReport& launch) { return launch.estimate && !launch.estimate->lacks.empty(); });
    const bool is_empty = !report.timeline || report.timeline->work.empty();
    if (lacking != report.launches.end() || is_empty) {
        if (timing.pending) return {{.pending = true}};
        return {{.absence = lacking != report.launches.end() ? lacking->estimate->lacks : "The GPU is given no work."}};
    }
    TimeAxis axis = time_axis(*timing.run, steps_of_work(session, *report.timeline), host_step(session),
                              steps_of_calls(session, timing.run->calls), shows_only_time_axis(session));
    axis.size = timed_size(session);
    axis.timing = std::move(timing);
    return axis;
}

}  // namespace warpchalk::gui
